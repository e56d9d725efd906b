#include "grading/marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/display.hpp"

namespace gpulab::grading {
namespace {

using course::Rubric;
using Items = std::vector<Item>;

double to_hundredths(double marks) { return (std::round(marks * 100) / 100) + 0.0; }  // Never -0.

// What one of a group's cases is worth, if every one of them is run.
double worth_of_case(const Observations& observed, const Rubric::Group& group) {
  const auto counted = observed.case_counts.find(group.name);
  return counted != observed.case_counts.end() ? group.marks / static_cast<double>(counted->second)
                                               : 0;
}

// The marks of a group's skipped cases or, given a reason, of those that were skipped for it.
double skipped_marks(const Observations& observed, const Rubric::Group& group,
                     std::string_view reason = {}) {
  const auto count = std::ranges::count_if(observed.skipped, [&](const SkippedCase& one) {
    return one.test_case.group == group.name && (reason.empty() || one.reason == reason);
  });
  return static_cast<double>(count) * worth_of_case(observed, group);
}

// It takes no more than has been earned.
void deduct(Items& items, const std::string& title, double marks, const std::string& reason) {
  double left = 0;
  double firm_left = 0;
  for (const Item& item : items) {
    left += item.score;
    firm_left += item.firm_score;
  }
  items.push_back({title, -std::min(marks, left), 0, reason, -std::min(marks, firm_left)});
}

// Where speed is not examined, failing the timed case would otherwise cost nothing. It costs what
// the cheapest case does, so failing a real case as well never costs less.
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
  deduct(items, "timed case", cheapest.value_or(0),
         "it fails, which costs as much as one other case");
}

Items correctness_items(const Observations& observed, const Rubric& rubric) {
  Items items;
  std::vector<std::size_t> unrun;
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
      unrun.push_back(items.size());
      items.push_back({group.title, 0, group.marks, "no case was run", 0, examined});
      continue;
    }
    const double share = static_cast<double>(passed) / static_cast<double>(count);
    items.push_back({group.title, share * group.marks, group.marks,
                     fmt::format("{} of {} right", passed, counted(count, "case")),
                     share * examined, examined});
    earned += share * group.marks;
    possible += group.marks;
  }
  // In the score that is not firm, a group with no case left is marked like the others.
  for (const std::size_t index : unrun) {
    items[index].score = possible > 0 ? items[index].max_score * earned / possible : 0;
  }
  for (const auto& [code, marks] : rubric.penalties) {
    if (observed.has_finding(code))
      deduct(items, "technique", marks, fmt::format("{} costs {:g}", code, marks));
  }
  deduct_for_timed_case(items, observed, rubric);
  return items;
}

Items error_handling_items(const Observations& observed, const Rubric& rubric) {
  Items items;
  const double each =
      rubric.error_handling_marks / static_cast<double>(observed.fault_classes.size());
  for (const course::FaultClass fault_class : observed.fault_classes) {
    const SiteOutcome* worst = nullptr;
    std::size_t count = 0;
    for (const SiteOutcome& site : observed.sites) {
      if (site.fault_class != fault_class) continue;
      ++count;
      if (worst == nullptr || site.handling > worst->handling) worst = &site;
    }
    Item& item = items.emplace_back(
        Item{name_of(fault_class), each, each, counted(count, "failure") + " handled"});
    if (worst == nullptr) {
      item.reason = "nothing here can fail";
    } else if (worst->handling >= Handling::silent) {
      item.score = worst->handling == Handling::silent ? each * rubric.silent_share : 0;
      item.reason = name_of(worst->handling) +
                    (worst->lines.empty() ? "" : " at " + worst->lines.front().text());
    }
    item.firm_score = item.score;
  }
  return items;
}

Items safety_items(const Observations& observed, const Rubric& rubric) {
  std::map<std::string, double> deductions;
  for (const Finding& finding : observed.findings) {
    if (finding.stage != Stage::safety) continue;
    const auto stated = rubric.deductions.find(finding.code);
    deductions[finding.code] =
        stated != rubric.deductions.end() ? stated->second : rubric.default_deduction;
  }
  double left = rubric.safety_marks;
  std::vector<std::string> reasons;
  for (const auto& [code, marks] : deductions) {
    left -= marks;
    reasons.push_back(fmt::format("{} costs {:g}", code, marks));
  }
  return {{"memory", std::max(left, 0.0), rubric.safety_marks,
           reasons.empty() ? "nothing found" : fmt::format("{}", fmt::join(reasons, ", "))}};
}

Items performance_items(const Observations& observed, const Rubric& rubric) {
  if (!observed.speed) {
    return {{"speed", 0, rubric.performance_marks, "not timed, because the timed case fails"}};
  }
  const double ratio = observed.speed->find("handout")->ratio.median;
  const double naive = std::max(observed.speed->naive_over_handout, least_reference_gap);
  const double share = speed_share(ratio, naive, rubric);
  std::string reason = fmt::format("{}{:.2f} times the hand-out rung's time",
                                   observed.speed->scale ? "an estimated " : "", ratio);
  if (share < 1) {
    reason +=
        fmt::format(": up to {:g} earns all the marks, {:.2f} earns {:g}%, and {:.1f} none. {}",
                    rubric.handout_slack, naive, 100 * rubric.naive_share,
                    naive * rubric.zero_at_naive, rubric.speed_advice);
  }
  return {{"speed", rubric.performance_marks * share, rubric.performance_marks,
           std::string(trim(reason))}};
}

// Why the whole of a section earns nothing, if so.
std::optional<std::string> why_nothing(const Observations& observed, Stage stage) {
  if (observed.has(Effect::not_built)) return "it was not built";
  if (observed.has(Effect::voids_marks)) return "the work is not done on the device";
  if (stage == Stage::performance || observed.did_real_work()) return std::nullopt;
  return "needs one case right that takes real work";
}

Items items_of(const Observations& observed, const Rubric& rubric, const Section& section) {
  if (const auto reason = why_nothing(observed, section.stage)) {
    return {{"all", 0, section.max_score, *reason, 0, section.firm_max_score}};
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
  std::map<std::string, std::size_t> counts;
  for (const SkippedCase& one : observed.skipped) ++counts[one.reason];
  std::vector<Unexamined> all;
  for (const auto& [reason, count] : counts) {
    Unexamined& part = all.emplace_back(Unexamined{
        {stage, fmt::format("{} {} {}", counted(count, "case"), count == 1 ? "is" : "are", reason),
         reason.starts_with("meant for")
             ? "Grading on such a device would examine them."
             : "Grading on a GPU, or on a faster machine, would examine them."}});
    for (const Rubric::Group& group : rubric.groups)
      part.marks += skipped_marks(observed, group, reason);
  }
  return all;
}

// Adds the items up, and multiplies every figure by `scale`.
void add_up(Section& section, double scale) {
  double score = 0;
  double firm_score = 0;
  for (Item& item : section.items) {
    if (section.provisional) item.firm_score = item.firm_max_score = 0;
    score += item.score;
    firm_score += item.firm_score;
    for (double* figure : {&item.score, &item.max_score, &item.firm_score, &item.firm_max_score}) {
      *figure = to_hundredths(*figure * scale);
    }
  }
  section.max_score = to_hundredths(section.max_score * scale);
  section.firm_max_score = to_hundredths(section.firm_max_score * scale);
  if (section.items.empty()) return;
  section.score = to_hundredths(score * scale);
  section.firm_score = to_hundredths(firm_score * scale);
}

Status status_of(const Observations& observed) {
  if (observed.grader_error) return Status::grader_error;
  if (observed.has(Effect::not_built)) return Status::not_built;
  return observed.has(Effect::needs_review) && !observed.has(Effect::voids_marks)
             ? Status::needs_review
             : Status::graded;
}

}  // namespace

std::string name_of(Status status) {
  return split("graded not_built needs_review grader_error").at(static_cast<std::size_t>(status));
}

const Section* Marks::find(Stage stage) const {
  const auto found = std::ranges::find(sections, stage, &Section::stage);
  return found != sections.end() ? &*found : nullptr;
}

// Straight lines against the logarithm of time, so that a given speed-up is always worth the same.
double speed_share(double time, double naive_time, const Rubric& rubric) {
  const double naive = std::max(naive_time, least_reference_gap);
  const double share =
      time <= naive ? std::lerp(rubric.naive_share, 1.0,
                                std::log(naive / time) / std::log(naive / rubric.handout_slack))
                    : std::lerp(rubric.naive_share, 0.0,
                                std::log(time / naive) / std::log(rubric.zero_at_naive));
  return std::clamp(share, 0.0, 1.0);
}

double speed_noise(const execution::MedianInterval& time,
                   const execution::MedianInterval& naive_time, const Rubric& rubric) {
  const double way_to_naive =
      std::log(time.median / rubric.handout_slack) /
      std::log(std::max(naive_time.median, least_reference_gap) / rubric.handout_slack);
  return std::max(time.relative_half_width(),
                  std::min(way_to_naive, 1.0) * naive_time.relative_half_width());
}

double best_speed_share(const Speed& speed, const Rubric& rubric) {
  const execution::MedianInterval& time = speed.find("handout")->ratio;
  if (!speed.noisy) return speed_share(time.median, speed.naive_over_handout, rubric);
  return speed_share(time.low, time.low / speed.find("naive")->ratio.low, rubric);
}

Marks mark(const Observations& observed, const Rubric& rubric) {
  std::map<Stage, double> weights{{Stage::correctness, 0},
                                  {Stage::error_handling, rubric.error_handling_marks},
                                  {Stage::safety, rubric.safety_marks},
                                  {Stage::performance, rubric.performance_marks}};
  for (const Rubric::Group& group : rubric.groups) weights[Stage::correctness] += group.marks;
  double all = 0;
  for (const auto& [stage, weight] : weights) all += weight;
  // A section that cannot apply hands its marks to the others, in proportion.
  const double handed_over =
      observed.fault_classes.empty() ? std::exchange(weights[Stage::error_handling], 0) : 0;
  const double scale = all > handed_over ? all / (all - handed_over) : 1;

  Marks marks{.status = status_of(observed)};
  // With no stage run there is nothing to say, even section by section.
  const bool examined = marks.status != Status::grader_error &&
                        (marks.status != Status::needs_review || !observed.cases.empty());
  double score = 0;
  double firm_score = 0;
  for (const auto& [stage, weight] : weights) {
    if (weight == 0 || !observed.stages.contains(stage)) continue;
    Section& section = marks.sections.emplace_back(Section{.stage = stage, .max_score = weight});
    if (const Gap* gap = observed.gap_in(stage)) section.provisional = gap->reason;
    for (const auto& [gap, left_out] : unexamined_in(observed, rubric, stage, weight)) {
      section.firm_max_score -= left_out;
      marks.unexamined.push_back({gap, to_hundredths(left_out * scale)});
    }
    if (examined && (marks.status != Status::needs_review || !observed.withheld.contains(stage))) {
      section.items = items_of(observed, rubric, section);
    }
    add_up(section, scale);
    score += section.score.value_or(0);
    firm_score += section.firm_score.value_or(0);
    marks.max_score = to_hundredths(marks.max_score + section.max_score);
    marks.firm_max_score = to_hundredths(marks.firm_max_score + section.firm_max_score);
  }
  if (marks.status == Status::graded || marks.status == Status::not_built) {
    marks.score = to_hundredths(score);
    marks.firm_score = to_hundredths(firm_score);
  }
  return marks;
}

}  // namespace gpulab::grading
