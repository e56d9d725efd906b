#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/display.hpp"

namespace gpulab::report {

using grading::Status;

std::string title_of(grading::Stage stage) {
  return split("Build,Correctness,Technique,Error handling,Safety,Performance", ",")
      .at(static_cast<std::size_t>(stage));
}

std::string title_of_contestant(const std::string& name) {
  if (name == "submission") return "this solution";
  if (name == grading::one_core_name) return "one CPU core";
  return (name == "handout" ? "hand-out" : name) + " rung";
}

std::string platform_of(const grading::Result& result) {
  return result.backend_title + (result.device ? " on " + result.device->name : "");
}

std::string score_in_words(double firm_score, double firm_max_score, double max_score) {
  const double left = std::round(100 * (max_score - firm_max_score)) / 100;
  return fmt::format("Score: {:g} / {:g}{}", firm_score, firm_max_score,
                     left > 0 ? fmt::format(", with {:g} more marks not examined", left) : "");
}

std::string in_words(const grading::Unexamined& part) {
  return fmt::format("{:g} marks for {} are not examined: {}. {}", part.marks,
                     lower_case(title_of(part.gap.stage)), part.gap.reason, part.gap.remedy);
}

std::string reason_of(const grading::Item& item) {
  if (item.firm_max_score > 0 || item.max_score == 0) return item.reason;
  return fmt::format("provisionally {:g} / {:g}: {}", item.score, item.max_score, item.reason);
}

std::string headline_of(const grading::Result& result) {
  const grading::Marks& marks = result.marks;
  if (marks.status == Status::grader_error) return "No score: the grader could not finish";
  if (!marks.score) return "No score yet: a person must review this";
  if (result.replay) {
    return result.observed.findings.empty()
               ? "Nothing wrong in this replay"
               : "This replay shows " + counted(result.observed.findings.size(), "problem");
  }
  return score_in_words(marks.firm_score.value_or(0), marks.firm_max_score, marks.max_score) +
         (marks.status == Status::not_built ? " (not built)" : "");
}

std::vector<std::string> caveats_of(const grading::Result& result) {
  std::vector<std::string> caveats;
  if (const auto& error = result.observed.grader_error) {
    caveats.push_back("This is not the submission's fault. " + *error);
  }
  for (const grading::Unexamined& part : result.marks.unexamined) {
    if (!result.replay || part.gap.stage != grading::Stage::correctness)
      caveats.push_back(in_words(part));
  }
  std::vector<std::string> withheld;
  for (const grading::Section& section : result.marks.sections) {
    if (!section.score && result.observed.withheld.contains(section.stage))
      withheld.push_back(lower_case(title_of(section.stage)));
  }
  if (!withheld.empty() && result.marks.status == Status::needs_review) {
    caveats.push_back(fmt::format("Left for a person to mark: {}.", fmt::join(withheld, ", ")));
  }
  std::map<std::string, std::vector<std::string>> skipped;
  for (const grading::SkippedCase& one : result.observed.skipped) {
    if (!one.test_case.secret) skipped[one.reason].push_back(printable(one.test_case.shape.text()));
  }
  for (const auto& [reason, shapes] : skipped) {
    caveats.push_back(fmt::format("Skipped, as {}: {}.", reason, also_of({.also = shapes})));
  }
  caveats.insert(caveats.end(), result.observed.notes.begin(), result.observed.notes.end());
  if (!result.secret_cases && !result.replay && result.marks.status == Status::graded) {
    caveats.emplace_back(
        "These are the public cases only. Grading adds secret ones to the same groups.");
  }
  if (result.isolation == sandbox::Isolation::limits_only) {
    caveats.emplace_back(
        "The sandbox cannot start here, so this ran with limits only. `gpulab doctor` says why.");
  }
  return caveats;
}

std::string place_of(const grading::Finding& finding) {
  std::vector<std::string> places(std::min<std::size_t>(finding.lines.size(), 4));
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = finding.lines[i].text();
  return fmt::format("{}", fmt::join(places, ", called from "));
}

std::string also_of(const grading::Finding& finding) {
  constexpr std::size_t most = 4;
  const std::span<const std::string> all(finding.also);
  const std::string rest = all.size() > most ? fmt::format("; and {} more", all.size() - most) : "";
  return fmt::format("{}{}", fmt::join(all.first(std::min(all.size(), most)), "; "), rest);
}

std::string plain_text_of(const grading::Finding& finding) {
  std::string text =
      (finding.lines.empty() ? "" : place_of(finding) + ": ") + finding.message + "\n";
  for (const auto& [label, part] : {std::pair{"Output:\n", finding.output},
                                    {"Same cause: ", also_of(finding)},
                                    {"Try: ", finding.advice},
                                    {"Replay: ", finding.replay}}) {
    if (!part.empty()) text += label + part + "\n";
  }
  return text;
}

std::string method_of(const grading::Speed& speed) {
  if (!speed.scale) return fmt::format("on {}, the median of {} calls", speed.shape, speed.rounds);
  return fmt::format("on a large GPU, estimated from the counts on {}{}", speed.shape,
                     *speed.scale > 1 ? fmt::format(" for {:g} times the work", *speed.scale) : "");
}

std::string rates_of(const grading::Result& result) {
  const auto& speed = result.observed.speed;
  if (!speed || speed->work.count == 0) return {};
  const plugin::Work& work = speed->work;
  const grading::TimedProgram& own = speed->programs.front();
  std::string text = fmt::format("This solution {} {} {} a second",
                                 speed->scale ? "would do an estimated" : "does",
                                 in_three_digits(work.count / own.seconds.median), work.unit);
  if (work.flops == 0) return text + ".";
  double rate = work.flops / own.seconds.median;
  text += fmt::format(" and {} GFLOP/s", in_gigaflops(rate));
  if (own.device_time && own.device_time->kernel_seconds > 0) {
    rate = work.flops / own.device_time->kernel_seconds;
    text += fmt::format(", or {} in its kernels alone", in_gigaflops(rate));
  }
  const double peak = result.device ? result.device->peak_flops : 0;
  if (peak == 0) return text + ".";
  return fmt::format("{}. That is {:.0f}% of {} theoretical peak, {} GFLOP/s.", text,
                     100 * rate / peak, speed->scale ? "an H100's" : "the device's",
                     in_gigaflops(peak));
}

std::string in_three_digits(double value) {
  std::size_t thousands = 0;
  for (; value >= 999.5 && thousands < 4; ++thousands) value /= 1000;
  return fmt::format("{:.3g}{}", value, std::array{"", " k", " M", " G", " T"}.at(thousands));
}

std::string in_gigaflops(double flops_per_second) {
  const double value = flops_per_second / 1e9;
  return fmt::format("{:.{}f}", value, value < 100 ? 1 : 0);
}

std::string in_milliseconds(double seconds) {
  const double value = seconds * 1e3;
  return fmt::format("{:.{}f} ms", value, value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0);
}

}  // namespace gpulab::report
