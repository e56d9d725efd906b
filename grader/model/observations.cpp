#include "model/observations.hpp"

namespace gpulab::model {

bool Observations::has(Effect effect) const {
  return std::ranges::count(findings, effect, &Finding::effect) > 0;
}

bool Observations::has(FindingCode code) const {
  return std::ranges::count(findings, code, &Finding::code) > 0;
}

const Gap* Observations::gap_in(Stage stage) const {
  const auto found = std::ranges::find(gaps, stage, &Gap::stage);
  return found != gaps.end() ? &*found : nullptr;
}

bool Observations::did_real_work() const {
  return std::ranges::any_of(cases, [](const CaseOutcome& outcome) {
    return !outcome.test_case.trivial && !outcome.failure;
  });
}

std::set<Stage> all_stages() {
  const std::vector<Stage> stages = all_values<Stage>();
  return {stages.begin(), stages.end()};
}

}  // namespace gpulab::model
