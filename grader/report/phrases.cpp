#include "report/phrases.hpp"

#include <fmt/format.h>

#include "support/display.hpp"

namespace gpulab::report {

std::string title_of(Stage stage) { return words(say("stage", {{"stage", name_of(stage)}})); }

std::string title_of_program(const std::string& name) {
  return words(say("program", {{"name", name}}));
}

std::string platform_of(const Result& result) {
  return result.backend_title + (result.device ? " on " + result.device->name : "");
}

std::string path_of(const Result& result) {
  const fs::path path = result.submission.path.lexically_normal();
  return path == "." ? "" : printable(path.string());
}

Message score_in_words(double firm_score, double firm_max_score, double max_score) {
  const double unexamined = to_hundredths(max_score - firm_max_score);
  return say("headline.score", {{"score", firm_score},
                                {"max", firm_max_score},
                                {"unexamined", unexamined > 0 ? Message(unexamined) : Message()}});
}

std::string headline_of(const Result& result) {
  const Marks& marks = result.marks;
  if (marks.status == Status::grader_error) return words(say("headline.grader-error"));
  if (!marks.score) return words(say("headline.review"));
  if (result.scope == Scope::replay) {
    const std::size_t problems = result.observed.findings.size();
    return words(
        say("headline.replay", {{"problems", problems > 0 ? Message(problems) : Message()}}));
  }
  Message score =
      score_in_words(marks.firm_score.value_or(0), marks.firm_max_score, marks.max_score);
  score.set("not_built", marks.status == Status::not_built);
  return words(score);
}

std::string in_words(const Unexamined& part) {
  return words(say("unexamined", {{"marks", part.marks},
                                  {"section", lower_case(title_of(part.gap.stage))},
                                  {"reason", part.gap.reason},
                                  {"remedy", part.gap.remedy}}));
}

std::string reason_of(const Item& item) {
  if (item.firm_max_score > 0 || item.max_score == 0) return words(item.reason);
  return words(say("reason.provisional",
                   {{"score", item.score}, {"max", item.max_score}, {"reason", item.reason}}));
}

std::vector<Section> sections_to_show(const Result& result) {
  std::vector<Section> sections = result.marks.sections;
  std::erase_if(sections, [&](const Section& section) {
    return !section.score || (result.scope == Scope::replay && section.stage != result.only);
  });
  return sections;
}

std::vector<std::string> caveats_of(const Result& result) {
  const Observations& observed = result.observed;
  const bool is_replay = result.scope == Scope::replay;
  std::vector<Message> caveats;
  if (observed.grader_error)
    caveats.push_back(say("caveat.grader-error", {{"error", *observed.grader_error}}));
  for (const Unexamined& part : result.marks.unexamined) {
    if (!is_replay || part.gap.stage != Stage::correctness || result.only == Stage::correctness)
      caveats.emplace_back(in_words(part));
  }

  std::vector<std::string> withheld;
  for (const Section& section : result.marks.sections) {
    if (!section.score && observed.withheld.contains(section.stage))
      withheld.push_back(lower_case(title_of(section.stage)));
  }
  if (!withheld.empty() && result.marks.status == Status::needs_review) {
    caveats.push_back(
        say("caveat.withheld", {{"sections", fmt::format("{}", fmt::join(withheld, ", "))}}));
  }

  std::map<SkipReason, std::vector<std::string>> skipped;
  for (const auto& [test_case, reason] : observed.skipped) {
    if (!test_case.secret) skipped[reason].push_back(test_case.shape.text());
  }
  for (const auto& [reason, cases] : skipped)
    caveats.push_back(
        say("caveat.skipped", {{"why", name_of(reason)}, {"cases", short_list(cases)}}));
  caveats.insert(caveats.end(), observed.notes.begin(), observed.notes.end());

  if (result.scope == Scope::public_cases) {
    const auto explains_a_case = [](const Finding& finding) {
      return !finding.failed_case.empty();
    };
    if (result.marks.status == Status::graded) caveats.push_back(say("caveat.public-only"));
    if (result.marks.status == Status::graded &&
        std::ranges::any_of(observed.findings, explains_a_case))
      caveats.push_back(say("caveat.save"));
  }
  if (result.isolation == sandbox::Isolation::limits_only)
    caveats.push_back(say("caveat.no-sandbox"));

  std::vector<std::string> sentences(caveats.size());
  std::ranges::transform(caveats, sentences.begin(), words);
  return sentences;
}

std::vector<Finding> with_consequences_merged(const std::vector<Finding>& findings) {
  const bool has_defect = std::ranges::any_of(findings, [](const Finding& finding) {
    return kind_of(finding.code).category == course::FindingCategory::memory_error &&
           finding.code != FindingCode::leak;
  });
  if (!has_defect) return findings;
  std::vector<Finding> merged;
  for (const Finding& finding : findings) {
    const auto same = std::ranges::find_if(merged, [&](const Finding& known) {
      return known.code == FindingCode::wrong_answer && finding.code == known.code &&
             !finding.failed_case.empty() && words(known.advice) == words(finding.advice);
    });
    if (same == merged.end()) {
      merged.push_back(finding);
    } else {
      same->also.push_back(finding.failed_case);
      same->also.insert(same->also.end(), finding.also.begin(), finding.also.end());
    }
  }
  return merged;
}

std::vector<FindingGroup> grouped(const std::vector<Finding>& findings) {
  std::vector<FindingGroup> groups;
  for (const Finding& finding : findings) {
    // Each failed test case is a problem of its own, with a replay command of its own.
    const auto is_same_mistake = [&](const FindingGroup& group) {
      const Finding& first = *group.front();
      return first.name() == finding.name() && first.stage == finding.stage &&
             finding.failed_case.empty() && !first.lines.empty() && !finding.lines.empty() &&
             words(first.advice) == words(finding.advice);
    };
    auto group = std::ranges::find_if(groups, is_same_mistake);
    if (group == groups.end()) group = groups.emplace(group);
    group->push_back(&finding);
  }
  std::ranges::stable_sort(groups, {}, [](const FindingGroup& group) {
    const Finding& first = *group.front();
    // Nothing else matters while a finding voids all the marks.
    return first.effect == Effect::voids_marks ? course::FindingCategory::cannot_run
                                               : kind_of(first.code).category;
  });
  return groups;
}

bool repeats_differ(const Finding& finding) {
  return finding.stage != Stage::error_handling && finding.code != FindingCode::leak;
}

std::string place_of(const Lines& lines) {
  std::vector<std::string> places(std::min<std::size_t>(lines.size(), 4));
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = lines[i].text();
  return fmt::format("{}", fmt::join(places, ", called from "));
}

std::string short_list(const std::vector<std::string>& items) {
  constexpr std::size_t most = 4;
  const std::string rest =
      items.size() > most ? fmt::format("; and {} more", items.size() - most) : "";
  return printable(fmt::format(
      "{}{}", fmt::join(std::span(items).first(std::min(items.size(), most)), "; "), rest));
}

std::string plain_text_of(const Finding& finding) {
  std::string text =
      (finding.lines.empty() ? "" : place_of(finding.lines) + ": ") + words(finding.message) + "\n";
  for (const auto& [label, part] : {std::pair{"Output:\n", finding.output},
                                    {"Same cause: ", short_list(finding.also)},
                                    {"Try: ", words(finding.advice)},
                                    {"Replay: ", finding.replay}}) {
    if (!part.empty()) text += label + part + "\n";
  }
  return text;
}

std::vector<std::pair<std::string, TimedProgram>> timed_programs(const Speed& speed) {
  using enum course::Role;
  std::vector<std::pair<std::string, TimedProgram>> rows{
      {title_of_program(submission_name), speed.submission},
      {title_of_program(name_of(naive)), speed.naive},
      {title_of_program(name_of(handout)), speed.handout}};
  if (speed.tuned) rows.emplace_back(title_of_program(name_of(tuned)), *speed.tuned);
  return rows;
}

std::string method_of(const Speed& speed) {
  return words(say("speed.method",
                   {{"estimated", speed.scale.has_value()},
                    {"shape", speed.shape},
                    {"rounds", speed.rounds},
                    {"scale", speed.scale > 1 ? Message(speed.scale.value_or(1)) : Message()}}));
}

std::string rates_of(const Result& result) {
  const auto& speed = result.observed.speed;
  if (!speed || speed->work.count == 0) return {};
  const plugin::Work& work = speed->work;
  const TimedProgram& own = speed->submission;
  Message rates = say("speed.rates", {{"estimated", speed->scale.has_value()},
                                      {"count", in_three_digits(work.count / own.seconds.median)},
                                      {"unit", work.unit}});
  if (work.flops == 0) return words(rates);

  double rate = work.flops / own.seconds.median;
  rates.set("gigaflops", in_gigaflops(rate));
  if (own.device_time && own.device_time->kernel_seconds > 0) {
    rate = work.flops / own.device_time->kernel_seconds;
    rates.set("in_kernels", in_gigaflops(rate));
  }
  if (const double peak = result.device ? result.device->peak_flops : 0; peak > 0) {
    rates.set("peak", in_gigaflops(peak));
    rates.set("of_peak", rate / peak);
  }
  return words(rates);
}

}  // namespace gpulab::report
