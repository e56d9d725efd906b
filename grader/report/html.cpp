#include "report/html.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include <algorithm>

#include "report/plot.hpp"
#include "report/wording.hpp"
#include "support/display.hpp"

namespace gpulab::report {
namespace {

using kainjow::mustache::data;
using kainjow::mustache::list;
using kainjow::mustache::object;

// The template escapes every value but the style and the plots.
constexpr const char* page =
#include "report/page.html.inc"
    ;

// A Mustache section is shown for an empty string, but not for false.
data unless_empty(const std::string& text) { return text.empty() ? data(false) : data(text); }

std::string anchor_of(const grading::SourceLine& line, const FileSet& sources) {
  return fmt::format("f{}-{}", std::distance(sources.begin(), sources.find(line.file)), line.line);
}

object marks_of(const std::string& title, double score, double max_score,
                const std::string& reason) {
  if (score == 0 && max_score == 0) {
    return {{"title", title},
            {"marks", "not examined"},
            {"percent", "0"},
            {"tone", "faint"},
            {"reason", reason}};
  }
  return {{"title", title},
          {"marks", fmt::format("{:g} / {:g}", score, max_score)},
          {"percent", fmt::format("{:.1f}", max_score > 0 ? 100 * score / max_score : 100)},
          {"tone", score >= max_score ? "good" : (score > 0 ? "middling" : "bad")},
          {"reason", reason}};
}

list sections_of(const grading::Result& result) {
  list sections;
  for (const grading::Section& section : result.marks.sections) {
    if (!section.score || result.replay) continue;
    const bool itemised = section.items.size() != 1;
    object entry = marks_of(title_of(section.stage), section.firm_score.value_or(0),
                            section.firm_max_score, itemised ? "" : reason_of(section.items[0]));
    list items;
    for (const grading::Item& item : section.items) {
      if (itemised) {
        items.emplace_back(
            marks_of(item.title, item.firm_score, item.firm_max_score, reason_of(item)));
      }
    }
    entry.emplace("items", items);
    sections.emplace_back(entry);
  }
  return sections;
}

object data_of(const grading::Result& result, std::size_t index) {
  const grading::Finding& finding = result.observed.findings[index];
  return {
      {"number", std::to_string(index + 1)},
      {"code", finding.code},
      {"stage", title_of(finding.stage)},
      {"place", unless_empty(place_of(finding))},
      {"anchor", finding.lines.empty() ? "" : anchor_of(finding.lines[0], result.submission.files)},
      {"message", finding.message},
      {"output", unless_empty(finding.output)},
      {"also", unless_empty(also_of(finding))},
      {"advice", finding.advice},
      {"replay", unless_empty(finding.replay)}};
}

list sources_of(const grading::Result& result) {
  std::map<grading::SourceLine, list> notes;
  for (std::size_t i = 0; i < result.observed.findings.size(); ++i) {
    if (const grading::Lines& lines = result.observed.findings[i].lines; !lines.empty()) {
      notes[lines[0]].emplace_back(data_of(result, i));
    }
  }
  constexpr std::size_t most_lines = 5000;  // Of all files; beyond that, only lines with findings.
  std::size_t shown = 0;
  list files;
  for (const auto& [name, content] : result.submission.files) {
    list lines;
    grading::SourceLine where{name};
    for (const std::string& text : lines_of(printable(content))) {
      ++where.line;
      const auto noted = notes.find(where);
      if (++shown > most_lines && noted == notes.end()) continue;
      lines.emplace_back(object{{"id", anchor_of(where, result.submission.files)},
                                {"line", std::to_string(where.line)},
                                {"text", text},
                                {"marked", data(noted != notes.end())},
                                {"notes", noted != notes.end() ? noted->second : list{}}});
    }
    files.emplace_back(
        object{{"name", printable(name)}, {"lines", lines}, {"cut", data(shown > most_lines)}});
  }
  return files;
}

// Bars from zero on one scale, as percentages of the chart's width.
data chart_of(const grading::Speed& speed) {
  std::vector<grading::TimedProgram> programs = speed.programs;
  std::ranges::stable_sort(programs, {},
                           [](const grading::TimedProgram& one) { return one.seconds.median; });
  double longest = 0;
  for (const grading::TimedProgram& one : programs) longest = std::max(longest, one.seconds.high);
  const auto percent = [&](double seconds) {
    return fmt::format("{:.2f}", 100 * seconds / longest);
  };

  list bars;
  bool split_up = false;
  for (const grading::TimedProgram& one : programs) {
    const execution::DeviceTime device = one.device_time.value_or(execution::DeviceTime{});
    split_up |= one.device_time.has_value();
    // Kernels and copies are timed in other calls, and may overlap, so they are cut to fit.
    const double kernels = std::min(device.kernel_seconds, one.seconds.median);
    const bool own = one.name == "submission";
    bars.emplace_back(
        object{{"name", title_of_contestant(one.name)},
               {"own", data(own)},
               {"time", in_milliseconds(one.seconds.median)},
               {"whole", percent(one.seconds.median)},
               {"kernels", percent(kernels)},
               {"copies", percent(std::min(device.copy_seconds, one.seconds.median - kernels))},
               {"low", percent(one.seconds.low)},
               {"high", percent(one.seconds.high)},
               {"kernel_time", one.device_time ? in_milliseconds(device.kernel_seconds) : ""},
               {"ratio", own           ? ""
                         : speed.scale ? fmt::format("{:.2f}", one.ratio.median)
                                       : fmt::format("{:.2f} ({:.2f} to {:.2f})", one.ratio.median,
                                                     one.ratio.low, one.ratio.high)}});
  }
  return object{{"method", method_of(speed)},
                {"measured", data(!speed.scale)},
                {"bars", bars},
                {"split_up", data(split_up)}};
}

data sizes_of(const grading::Observations& observed) {
  if (observed.sizes.empty() || !observed.speed) return {false};
  list rows;
  bool has_kernels = false;
  const grading::SweptSize* above = nullptr;
  for (const grading::SweptSize& size : observed.sizes) {
    object row{{"label", printable(size.label)},
               {"shape", printable(shell_quote(size.shape))},
               {"failed", data(size.times.empty())}};
    if (!size.times.empty()) {
      const auto& [name, seconds, kernel_seconds] = size.times.front();
      has_kernels |= kernel_seconds.has_value();
      const auto* handout = size.find("handout");
      const bool grows = above != nullptr && std::max(size.work.count, size.work.flops) >=
                                                 std::max(above->work.count, above->work.flops);
      row.insert(
          {{"time", in_milliseconds(seconds)},
           {"growth", grows ? fmt::format("{:.2f}", seconds / above->times.front().seconds) : ""},
           {"kernel_time", kernel_seconds ? in_milliseconds(*kernel_seconds) : ""},
           {"rate", in_three_digits(size.work.count / seconds)},
           {"gigaflops", in_gigaflops(size.work.flops / seconds)},
           {"handout_time", handout != nullptr ? in_milliseconds(handout->seconds) : ""}});
    }
    above = size.times.empty() ? nullptr : &size;
    rows.emplace_back(row);
  }
  const plugin::Work& work = observed.sizes.front().work;
  return object{
      {"method",
       observed.speed->scale
           ? "These are the simulator's estimates for a large GPU, not times."
           : "Each time is the median of 3 to 9 calls, and the rates are those of the whole call."},
      {"plot", plot_of_times(curves_of(observed.sizes))},
      {"break_even", unless_empty(break_even_of(observed.sizes, "submission",
                                                observed.speed->scale.has_value()))},
      {"has_kernels", data(has_kernels)},
      {"unit", unless_empty(printable(work.unit))},
      {"has_flops", data(work.flops > 0)},
      {"rows", rows}};
}

data scaling_of(const std::vector<grading::SweptSize>& scaling) {
  if (scaling.empty()) return {false};
  list rows;
  const auto* first = scaling.front().find("submission");
  for (const grading::SweptSize& size : scaling) {
    const auto* own = size.find("submission");
    rows.emplace_back(
        object{{"label", printable(size.label)},
               {"time", own != nullptr ? in_milliseconds(own->seconds) : "no right answer"},
               {"speed_up", own != nullptr && first != nullptr
                                ? fmt::format("{:.2f}", first->seconds / own->seconds)
                                : ""}});
  }
  return object{{"shape", printable(scaling.front().shape)},
                {"plot", plot_of_times(curves_of(scaling))},
                {"rows", rows}};
}

list tips_of(const grading::Result& result) {
  list rows;
  if (!result.observed.counts) return rows;
  for (const grading::SpeedAdvice& tip : result.observed.counts->tips) {
    rows.emplace_back(
        object{{"topic", tip.topic},
               {"place", unless_empty(tip.line ? tip.line->text() : "")},
               {"anchor", tip.line ? anchor_of(*tip.line, result.submission.files) : ""},
               {"message", tip.message}});
  }
  return rows;
}

list cases_of(const grading::Observations& observed) {
  list rows;
  for (const grading::CaseOutcome& outcome : observed.cases) {
    const std::string shape = printable(outcome.test_case.shape.text());
    rows.emplace_back(
        object{{"group", outcome.test_case.group},
               {"shape", shape.empty() && outcome.test_case.secret ? "hidden" : shape},
               {"seed", outcome.test_case.secret ? "secret" : "public"},
               {"outcome", outcome.failure.value_or("right")},
               {"tone", outcome.failure ? "bad" : "good"}});
  }
  for (const grading::SkippedCase& skipped : observed.skipped) {
    rows.emplace_back(object{{"group", skipped.test_case.group},
                             {"shape", printable(skipped.test_case.shape.text())},
                             {"seed", skipped.test_case.secret ? "secret" : "public"},
                             {"outcome", "skipped: " + skipped.reason},
                             {"tone", "faint"}});
  }
  return rows;
}

list faults_of(const grading::Result& result) {
  list rows;
  for (const grading::SiteOutcome& site : result.observed.sites) {
    rows.emplace_back(object{{"place", place_of({.lines = site.lines})},
                             {"anchor", anchor_of(site.lines.at(0), result.submission.files)},
                             {"fault", site.fault},
                             {"outcome", name_of(site.handling)},
                             {"tone", site.handling < grading::Handling::silent ? "good" : "bad"}});
  }
  return rows;
}

}  // namespace

const char* page_style() {
  return
#include "report/style.css.inc"
      ;
}

std::string to_html(const grading::Result& result,
                    const std::optional<StaffAdjustments>& adjusted) {
  const grading::Observations& observed = result.observed;
  list findings;
  for (std::size_t i = 0; i < observed.findings.size(); ++i) {
    findings.emplace_back(data_of(result, i));
  }
  const list tips = tips_of(result);
  list caveats;
  list adjustments;
  if (adjusted) {
    caveats.assign(adjusted->caveats.begin(), adjusted->caveats.end());
    for (const auto& [title, marks, reason] : adjusted->lines) {
      adjustments.emplace_back(object{{"title", title}, {"marks", marks}, {"reason", reason}});
    }
  }
  for (const std::string& caveat : caveats_of(result)) caveats.emplace_back(caveat);
  const auto count_of = [](std::size_t count) {
    return unless_empty(count > 0 ? std::to_string(count) : "");
  };

  const data all(object{{"lab", result.title},
                        {"platform", unless_empty(platform_of(result))},
                        {"path", printable(result.submission.path.string())},
                        {"headline", adjusted ? adjusted->headline : headline_of(result)},
                        {"caveats", caveats},
                        {"sections", sections_of(result)},
                        {"finding_count", count_of(findings.size())},
                        {"findings", findings},
                        {"chart", observed.speed ? chart_of(*observed.speed) : data(false)},
                        {"rates", unless_empty(rates_of(result))},
                        {"sizes", sizes_of(observed)},
                        {"scaling", scaling_of(observed.scaling)},
                        {"style", page_style()},
                        {"adjustments", adjustments},
                        {"tip_count", count_of(tips.size())},
                        {"tips", tips},
                        {"case_count", count_of(observed.cases.size() + observed.skipped.size())},
                        {"cases", cases_of(observed)},
                        {"fault_count", count_of(observed.sites.size())},
                        {"faults", faults_of(result)},
                        {"sources", sources_of(result)},
                        {"hash", result.submission.hash()},
                        {"compiler", unless_empty(result.compiler)},
                        {"version", GPULAB_VERSION}});
  return kainjow::mustache::mustache(page).render(all);
}

}  // namespace gpulab::report
