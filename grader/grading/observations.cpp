#include "grading/observations.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gpulab::grading {

std::string name_of(Stage stage) { return split(stage_names).at(static_cast<std::size_t>(stage)); }

std::set<Stage> all_stages() {
  using enum Stage;
  return {build, correctness, technique, error_handling, safety, performance};
}

std::string name_of(Effect effect) {
  return split(effect_names).at(static_cast<std::size_t>(effect));
}

std::string name_of(Handling handling) {
  return split(handling_names).at(static_cast<std::size_t>(handling));
}

const TimedProgram* Speed::find(std::string_view name) const {
  const auto found = std::ranges::find(programs, name, &TimedProgram::name);
  return found != programs.end() ? &*found : nullptr;
}

bool Observations::has(Effect effect) const {
  return std::ranges::count(findings, effect, &Finding::effect) > 0;
}

bool Observations::did_real_work() const {
  return std::ranges::any_of(cases, [](const CaseOutcome& outcome) {
    return !outcome.test_case.trivial && !outcome.failure;
  });
}

bool Observations::has_finding(std::string_view code) const {
  return std::ranges::count(findings, code, &Finding::code) > 0;
}

const Gap* Observations::gap_in(Stage stage) const {
  const auto found = std::ranges::find(gaps, stage, &Gap::stage);
  return found != gaps.end() ? &*found : nullptr;
}

void Observations::set_gap(Gap gap) {
  std::erase_if(gaps, [&](const Gap& known) { return known.stage == gap.stage; });
  gaps.push_back(std::move(gap));
}

}  // namespace gpulab::grading
