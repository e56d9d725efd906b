#include "grading/marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/display.hpp"

namespace gpulab::grading {
namespace {

using course::Rubric;
using Items = std::vector<Item>;

double to_hundredths(double marks) { return std::round(marks * 100) / 100; }

// They take no more than has been earned.
void deduct_penalties(Items& items, const Observations& observed, const Rubric& rubric) {
  double left = 0;
  for (const Item& item : items) left += item.score;
  for (const auto& [code, marks] : rubric.penalties) {
    if (std::ranges::count(observed.findings, code, &Finding::code) == 0) continue;
    const double taken = std::min(marks, left);
    items.push_back({"technique", -taken, 0, fmt::format("{} costs {:g}", code, marks)});
    left -= taken;
  }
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
      if (outcome.of.group != group.name) continue;
      ++count;
      if (!outcome.failure) ++passed;
    }
    if (count == 0) {
      unrun.push_back(items.size());
      items.push_back(
          {group.title, 0, group.marks, "no case was run, so it is marked like the other groups"});
      continue;
    }
    const double score = group.marks * static_cast<double>(passed) / static_cast<double>(count);
    items.push_back({group.title, score, group.marks,
                     fmt::format("{} of {} right", passed, counted(count, "case"))});
    earned += score;
    possible += group.marks;
  }
  for (const std::size_t index : unrun) {
    items[index].score = possible > 0 ? items[index].max_score * earned / possible : 0;
  }
  deduct_penalties(items, observed, rubric);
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
  const double naive = std::max(observed.speed->naive_over_handout, least_ladder_gap);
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

std::optional<std::string> why_provisional(const Speed& speed, const Rubric& rubric) {
  if (speed.doubt) return speed.doubt;
  const trial::Estimate& ratio = speed.find("handout")->ratio;
  const auto share = [&](double time) {
    return speed_share(time, speed.naive_over_handout, rubric);
  };
  // Noise does not matter where the curve is flat.
  if (speed.noisy && share(ratio.low) != share(ratio.high)) {
    return "the times were still noisy after a second try";
  }
  if (speed.naive_over_handout < least_ladder_gap && share(ratio.median) < 1) {
    return "the reference rungs are too close on this machine";
  }
  return std::nullopt;
}

// Why the whole of a section earns nothing, if so.
std::optional<std::string> why_nothing(const Observations& observed, Stage stage) {
  if (observed.has(Effect::not_built)) return "it was not built";
  if (observed.has(Effect::voids_marks)) return "the work is not done on the device";
  if (stage == Stage::performance || observed.did_real_work()) return std::nullopt;
  return "needs one case right that takes real work";
}

Section mark_section(const Observations& observed, const Rubric& rubric, Stage stage,
                     double marks) {
  Section section{.stage = stage, .max_score = marks};
  if (const auto reason = why_nothing(observed, stage)) {
    section.items = {{"all", 0, marks, *reason}};
  } else if (stage == Stage::correctness) {
    section.items = correctness_items(observed, rubric);
  } else if (stage == Stage::error_handling) {
    section.items = error_handling_items(observed, rubric);
  } else if (stage == Stage::safety) {
    section.items = safety_items(observed, rubric);
  } else {
    section.items = performance_items(observed, rubric);
    if (observed.speed) section.provisional = why_provisional(*observed.speed, rubric);
  }
  return section;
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
  const double naive = std::max(naive_time, least_ladder_gap);
  const double share =
      time <= naive ? std::lerp(rubric.naive_share, 1.0,
                                std::log(naive / time) / std::log(naive / rubric.handout_slack))
                    : std::lerp(rubric.naive_share, 0.0,
                                std::log(time / naive) / std::log(rubric.zero_at_naive));
  return std::clamp(share, 0.0, 1.0);
}

double speed_noise(const trial::Estimate& time, const trial::Estimate& naive_time,
                   const Rubric& rubric) {
  const double way_to_naive =
      std::log(time.median / rubric.handout_slack) /
      std::log(std::max(naive_time.median, least_ladder_gap) / rubric.handout_slack);
  return std::max(time.relative_half_width(),
                  std::min(way_to_naive, 1.0) * naive_time.relative_half_width());
}

double best_speed_share(const Speed& speed, const Rubric& rubric) {
  const trial::Estimate& time = speed.find("handout")->ratio;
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
  for (const auto& [stage, weight] : weights) {
    if (weight == 0 || !observed.stages.contains(stage)) continue;
    const bool is_marked =
        examined && (marks.status != Status::needs_review || !observed.withheld.contains(stage));
    Section& section = marks.sections.emplace_back(
        is_marked ? mark_section(observed, rubric, stage, weight) : Section{stage});
    section.max_score = to_hundredths(weight * scale);
    marks.max_score += section.max_score;
    double sum = 0;
    for (Item& item : section.items) {
      sum += item.score * scale;
      item.score = to_hundredths(item.score * scale);
      item.max_score = to_hundredths(item.max_score * scale);
    }
    if (is_marked) section.score = to_hundredths(sum);
    score += section.score.value_or(0);
  }
  marks.max_score = to_hundredths(marks.max_score);
  if (marks.status == Status::graded || marks.status == Status::not_built) {
    marks.score = to_hundredths(score);
  }
  return marks;
}

}  // namespace gpulab::grading
