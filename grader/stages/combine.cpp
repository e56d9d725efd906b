#include "stages/combine.hpp"

#include "stages/failure.hpp"

namespace gpulab::stages {
namespace {

std::set<SourceLine> places_of(const Finding& finding) {
  std::set<SourceLine> places;
  if (!finding.lines.empty()) places.insert(finding.lines.front());
  if (finding.other) places.insert(*finding.other);
  return places;
}

// One missing barrier makes every access before it race with every access after it.
bool are_one_race(const Finding& known, const Finding& race) {
  if (known.thread.has_value() != race.thread.has_value()) return false;
  if (known.thread && race.thread) {
    return known.thread->kernel == race.thread->kernel && known.allocation == race.allocation;
  }
  return std::ranges::any_of(
      places_of(race), [&](const SourceLine& line) { return places_of(known).contains(line); });
}

void list_under(Finding& known, const Finding& finding) {
  for (const SourceLine& line : places_of(finding)) {
    if (!places_of(known).contains(line) && std::ranges::count(known.also, line.text()) == 0) {
      known.also.push_back(line.text());
    }
  }
}

// Returns true if one of `findings` now stands for this finding too.
bool merge_into(std::span<Finding> findings, const Finding& finding) {
  constexpr std::size_t most_with_one_code = 4;
  std::vector<Finding*> alike;
  for (Finding& known : findings) {
    if (known.name() != finding.name()) continue;
    if (kind_of(known.code).is_reported_once) return true;
    if (known.stage != finding.stage && known.code != FindingCode::unsupported) continue;
    if (places_of(known) == places_of(finding)) return true;
    if (known.code == FindingCode::race && are_one_race(known, finding)) {
      list_under(known, finding);
      return true;
    }
    alike.push_back(&known);
  }
  if (alike.size() < most_with_one_code) return false;
  list_under(*alike.back(), finding);
  return true;
}

// If a checker found a defect on a case that failed, the case most likely failed because of it.
void point_to_cause(Finding& failure, const std::vector<StageResult::DefectOnCase>& defects) {
  const auto cause =
      std::ranges::find(defects, failure.failed_case, &StageResult::DefectOnCase::shape);
  if (cause == defects.end()) {
    // The checkers run only on small cases, so on a larger case their defect is only a suspect.
    if (!defects.empty() && failure.advice.key == "ended.wrong-answer.advice")
      failure.advice = say("failure.fix-possible-cause-first",
                           {{"code", name_of(defects[0].code)}, {"place", defects[0].line.text()}});
    return;
  }
  // The checker's own finding tells what happened on that line.
  if (!failure.lines.empty() && failure.lines.front() == cause->line)
    failure.message.set("first_error", {});
  failure.advice = say("failure.fix-cause-first",
                       {{"code", name_of(cause->code)}, {"place", cause->line.text()}});
}

template <typename Item>
void append(std::vector<Item>& all, std::vector<Item>& more) {
  std::ranges::move(more, std::back_inserter(all));
}

}  // namespace

void StageResult::withhold(Stage section, Finding finding) {
  withheld.insert(section);
  finding.stage = section;
  add_once(findings, std::move(finding));
}

void add_once(std::vector<Finding>& findings, Finding finding) {
  if (!merge_into(findings, finding)) findings.push_back(std::move(finding));
}

void combine(Observations& all, StageResult result) {
  for (Finding& known : all.findings) {
    if (known.stage != Stage::correctness) continue;
    point_to_cause(known, result.defects);
    if (const auto refusal = result.refusals.find(known.failed_case);
        refusal != result.refusals.end()) {
      add_refusal(known, refusal->second);
    }
    if (const auto& repeated = result.repeated_failure; repeated && repeated->code == known.code) {
      known.also.push_back(repeated->shape);
      result.repeated_failure.reset();
    }
  }
  const std::size_t earlier_count = all.findings.size();
  for (Finding& finding : result.findings) {
    if (!merge_into(std::span(all.findings).first(earlier_count), finding))
      all.findings.push_back(std::move(finding));
  }

  for (Gap& gap : result.gaps) {
    std::erase_if(all.gaps, [&](const Gap& known) { return known.stage == gap.stage; });
    all.gaps.push_back(std::move(gap));
  }
  append(all.cases, result.cases);
  append(all.skipped, result.skipped);
  append(all.sites, result.sites);
  append(all.sizes, result.sizes);
  append(all.scaling, result.scaling);
  append(all.notes, result.notes);
  all.case_counts.merge(result.case_counts);
  all.withheld.merge(result.withheld);
  if (result.speed) all.speed = std::move(result.speed);
  if (result.counts) all.counts = std::move(result.counts);
  if (result.picture) all.picture = std::move(result.picture);
  if (result.tried) all.tried = std::move(result.tried);
  if (result.saved_case) all.saved_case = std::move(result.saved_case);
  if (result.timed_seed) all.timed_seed = result.timed_seed;
  all.checked_in_full = all.checked_in_full && result.checked_in_full;
  all.machine_was_busy = all.machine_was_busy || result.machine_was_busy;
}

}  // namespace gpulab::stages
