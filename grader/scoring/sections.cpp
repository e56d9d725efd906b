// What each section earns, and what each finding costs.
#include "scoring/sections.hpp"

#include "scoring/speed.hpp"

namespace gpulab::scoring {
namespace {

using course::Rubric;
using Items = std::vector<Item>;

// What one of a group's cases is worth, if every one of them is run.
double worth_of_case(const Observations& observed, const Rubric::Group& group) {
  const auto count = observed.case_counts.find(group.name);
  return count != observed.case_counts.end() ? group.marks / static_cast<double>(count->second) : 0;
}

// The marks of a group's skipped cases. With a reason, only of the cases skipped for that reason.
double skipped_marks(const Observations& observed, const Rubric::Group& group,
                     std::optional<SkipReason> reason = {}) {
  const auto count = std::ranges::count_if(observed.skipped, [&](const SkippedCase& one) {
    return one.test_case.group == group.name && one.reason == reason.value_or(one.reason);
  });
  return static_cast<double>(count) * worth_of_case(observed, group);
}

// A deduction never takes more than the items before it have earned.
void deduct(Items& items, Message title, double marks, Message reason) {
  double left = 0;
  double firm_left = 0;
  for (const Item& item : items) {
    left += item.score;
    firm_left += item.firm_score;
  }
  items.push_back({std::move(title), -std::min(marks, left), 0, std::move(reason),
                   -std::min(marks, firm_left)});
}

// Where speed is not examined, failing the timed case would cost nothing. So there it costs as much
// as the cheapest test case, unless a test case has failed too.
void deduct_for_timed_case(Items& items, const Observations& observed, const Rubric& rubric) {
  const bool failed = std::ranges::any_of(observed.findings, [](const Finding& finding) {
    return finding.stage == Stage::performance && finding.effect == Effect::none;
  });
  if (!failed || observed.gap_in(Stage::performance) == nullptr ||
      std::ranges::any_of(observed.cases,
                          [](const CaseOutcome& one) { return one.failure.has_value(); })) {
    return;
  }
  std::optional<double> cheapest;
  for (const Rubric::Group& group : rubric.groups) {
    const double worth = worth_of_case(observed, group);
    if (worth > 0) cheapest = std::min(worth, cheapest.value_or(worth));
  }
  deduct(items, say("item.timed-case"), cheapest.value_or(0), say("reason.timed-case-costs"));
}

Items correctness_items(const Observations& observed, const Rubric& rubric) {
  Items items;
  std::vector<std::size_t> groups_not_run;
  double earned = 0;
  double possible = 0;
  for (const Rubric::Group& group : rubric.groups) {
    std::size_t count = 0;
    std::size_t passed = 0;
    for (const CaseOutcome& outcome : observed.cases) {
      if (outcome.test_case.group != group.name) continue;
      ++count;
      if (!outcome.failure) ++passed;
    }
    const double examined = group.marks - skipped_marks(observed, group);
    if (count == 0) {
      groups_not_run.push_back(items.size());
      items.push_back({group.title, 0, group.marks, say("reason.no-case-run"), 0, examined});
      continue;
    }
    const double share = static_cast<double>(passed) / static_cast<double>(count);
    items.push_back({group.title, share * group.marks, group.marks,
                     say("reason.cases-right", {{"passed", passed}, {"count", count}}),
                     share * examined, examined});
    earned += share * group.marks;
    possible += group.marks;
  }
  // The provisional score gives such a group the same share of its marks as the other groups got.
  for (const std::size_t index : groups_not_run) {
    items[index].score = possible > 0 ? items[index].max_score * earned / possible : 0;
  }
  for (const auto& [code, marks] : rubric.penalties) {
    if (std::ranges::count(observed.findings, code, &Finding::name) == 0) continue;
    deduct(items, say("item.technique"), marks,
           say("reason.costs", {{"code", code}, {"marks", marks}}));
  }
  deduct_for_timed_case(items, observed, rubric);
  return items;
}

// Each class of call earns what the worst-handled call of that class earns.
Item fault_class_item(const Observations& observed, course::FaultClass fault_class, double marks,
                      double silent_share) {
  std::map<Handling, std::size_t> counts;
  std::size_t all = 0;
  for (const SiteOutcome& site : observed.sites) {
    if (site.fault_class != fault_class) continue;
    ++counts[site.handling];
    ++all;
  }
  const Message title = say("item.fault-class", {{"class", name_of(fault_class)}});
  const auto facts = [&](Handling handling) {
    return std::vector<Fact>{
        {"class", name_of(fault_class)}, {"bad", counts[handling]}, {"count", all}};
  };
  if (counts[Handling::unchecked] > 0)
    return {title, 0, marks, say("reason.unchecked", facts(Handling::unchecked))};
  if (counts[Handling::silent] > 0)
    return {title, marks * silent_share, marks, say("reason.silent", facts(Handling::silent))};
  return {title, marks, marks,
          all == 0 ? say("reason.nothing-can-fail") : say("reason.all-handled", {{"count", all}})};
}

Items error_handling_items(const Observations& observed, const Rubric& rubric) {
  Items items;
  const double each =
      rubric.error_handling_marks / static_cast<double>(observed.fault_classes.size());
  for (const course::FaultClass fault_class : observed.fault_classes) {
    items.push_back(fault_class_item(observed, fault_class, each, rubric.silent_share));
  }
  return items;
}

// This is where a leak, a race or a memory error costs marks. Each code is deducted once, however
// many findings have it, and the manifest's <deduct> elements say how much.
Items safety_items(const Observations& observed, const Rubric& rubric) {
  std::set<FindingCode> codes;
  for (const Finding& finding : observed.findings) {
    if (finding.stage == Stage::safety) codes.insert(finding.code);
  }
  double left = rubric.safety_marks;
  Message reason;
  for (const FindingCode code : codes) {
    const double marks =
        rubric.deductions.contains(code) ? rubric.deductions.at(code) : rubric.default_deduction;
    left -= marks;
    reason = say("reason.costs", {{"before", reason}, {"code", name_of(code)}, {"marks", marks}});
  }
  return {{say("item.memory"), std::max(left, 0.0), rubric.safety_marks,
           codes.empty() ? say("reason.nothing-found") : reason}};
}

Items performance_items(const Observations& observed, const Rubric& rubric) {
  const double marks = rubric.performance_marks;
  if (!observed.speed) return {{say("item.speed"), 0, marks, say("reason.not-timed")}};
  return {{say("item.speed"), marks * speed_share(*observed.speed, rubric), marks,
           say("reason.speed", facts_of(*observed.speed, rubric))}};
}

// Empty unless the whole section earns nothing.
Message why_nothing_is_earned(const Observations& observed, Stage stage) {
  if (observed.has(Effect::not_built)) return say("reason.not-built");
  if (observed.has(Effect::voids_marks)) return say("reason.not-on-device");
  if (stage == Stage::performance || observed.did_real_work()) return {};
  return say("reason.no-real-work");
}

}  // namespace

Items items_of(const Observations& observed, const Rubric& rubric, const Section& section) {
  if (const Message reason = why_nothing_is_earned(observed, section.stage); !reason.empty()) {
    return {{say("item.all"), 0, section.max_score, reason, 0, section.firm_max_score}};
  }
  switch (section.stage) {
    case Stage::correctness:
      return correctness_items(observed, rubric);
    case Stage::error_handling:
      return error_handling_items(observed, rubric);
    case Stage::safety:
      return safety_items(observed, rubric);
    default:
      return performance_items(observed, rubric);
  }
}

std::vector<Unexamined> unexamined_in(const Observations& observed, const Rubric& rubric,
                                      Stage stage, double marks) {
  if (const Gap* gap = observed.gap_in(stage)) return {{*gap, marks}};
  if (stage != Stage::correctness) return {};
  std::map<SkipReason, std::size_t> counts;
  for (const SkippedCase& one : observed.skipped) ++counts[one.reason];
  std::vector<Unexamined> all;
  for (const auto& [reason, count] : counts) {
    Unexamined& part = all.emplace_back(
        Unexamined{{stage, say("gap.skipped-cases", {{"count", count}, {"why", name_of(reason)}}),
                    reason < SkipReason::too_large_for_cpu ? say("remedy.such-a-device")
                                                           : say("remedy.faster-machine")}});
    for (const Rubric::Group& group : rubric.groups)
      part.marks += skipped_marks(observed, group, reason);
  }
  return all;
}

}  // namespace gpulab::scoring
