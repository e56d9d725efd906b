#include "report/html.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include <algorithm>
#include <ranges>

#include "report/phrases.hpp"
#include "report/plot.hpp"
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

std::string anchor_of(const SourceLine& line, const FileSet& sources) {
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

list sections_of(const Result& result) {
  list sections;
  for (const Section& section : sections_to_show(result)) {
    const bool itemised = section.items.size() != 1;
    object entry = marks_of(title_of(section.stage), section.firm_score.value_or(0),
                            section.firm_max_score, itemised ? "" : reason_of(section.items[0]));
    list items;
    for (const Item& item : section.items) {
      if (itemised) {
        items.emplace_back(
            marks_of(words(item.title), item.firm_score, item.firm_max_score, reason_of(item)));
      }
    }
    entry.emplace("items", items);
    sections.emplace_back(entry);
  }
  return sections;
}

object data_of(const Result& result, std::size_t number, const Finding& finding) {
  return {
      {"number", std::to_string(number)},
      {"code", finding.name()},
      {"stage", title_of(finding.stage)},
      {"place", unless_empty(place_of(finding.lines))},
      {"anchor", finding.lines.empty() ? "" : anchor_of(finding.lines[0], result.submission.files)},
      {"message", words(finding.message)},
      {"output", unless_empty(finding.output)},
      {"also", unless_empty(short_list(finding.also))},
      {"advice", words(finding.advice)},
      {"replay", unless_empty(finding.replay)}};
}

list findings_of(const Result& result, const std::vector<FindingGroup>& groups) {
  list findings;
  for (const FindingGroup& group : groups) {
    const std::size_t number = findings.size() + 1;
    list repeats;
    for (const Finding* repeat : std::span(group).subspan(1))
      repeats.emplace_back(data_of(result, number, *repeat));
    object entry = data_of(result, number, *group.front());
    entry.emplace("repeats", repeats);
    entry.emplace(
        "repeats_heading",
        repeats.empty() ? data(false) : data(words(say("repeats", {{"count", repeats.size()}}))));
    findings.emplace_back(entry);
  }
  return findings;
}

list milestones_of(const Result& result) {
  list rows;
  if (result.scope == Scope::replay) return rows;
  for (const auto& [title, done, remaining] : result.marks.milestones) {
    rows.emplace_back(
        object{{"title", title}, {"done", data(done)}, {"remaining", words(remaining)}});
  }
  return rows;
}

list sources_of(const Result& result, const std::vector<FindingGroup>& groups,
                const std::optional<StaffAdjustments>& adjusted) {
  std::map<SourceLine, list> from_staff;
  if (adjusted) {
    for (const auto& [line, text] : adjusted->notes) from_staff[line].emplace_back(text);
  }
  std::map<SourceLine, list> notes;
  std::size_t number = 0;
  for (const FindingGroup& group : groups) {
    ++number;
    for (const Finding* finding : group) {
      if (!finding->lines.empty())
        notes[finding->lines[0]].emplace_back(data_of(result, number, *finding));
    }
  }

  constexpr std::size_t most_lines = 5000;  // Of all files; beyond that, only lines with findings.
  std::size_t shown = 0;
  list files;
  for (const auto& [name, content] : result.submission.files) {
    list lines;
    SourceLine where{name};
    for (const std::string& text : lines_of(printable(content))) {
      ++where.line;
      const auto noted = notes.find(where);
      const list& comments = from_staff[where];
      if (++shown > most_lines && noted == notes.end() && comments.empty()) continue;
      lines.emplace_back(object{{"id", anchor_of(where, result.submission.files)},
                                {"line", std::to_string(where.line)},
                                {"text", text},
                                {"from_staff", comments},
                                {"marked", data(noted != notes.end())},
                                {"notes", noted != notes.end() ? noted->second : list{}}});
    }
    files.emplace_back(
        object{{"name", printable(name)}, {"lines", lines}, {"cut", data(shown > most_lines)}});
  }
  return files;
}

// Bars from zero on one scale, as percentages of the chart's width.
data chart_of(const Speed& speed) {
  const auto programs = timed_programs(speed);
  double longest = 0;
  for (const auto& [title, timed] : programs) longest = std::max(longest, timed.seconds.high);
  const auto percent = [&](double seconds) {
    return fmt::format("{:.2f}", 100 * seconds / longest);
  };

  list bars;
  bool split_up = false;
  for (const auto& [title, timed] : programs) {
    const DeviceTime device = timed.device_time.value_or(DeviceTime{});
    const auto if_split = [&](double seconds) {
      return timed.device_time ? in_milliseconds(seconds) : "";
    };
    split_up |= timed.device_time.has_value();
    // Kernels and copies are timed in other calls, and may overlap, so their bars are cut to fit.
    const double kernels = std::min(device.kernel_seconds, timed.seconds.median);
    const double copies = std::min(device.copy_seconds, timed.seconds.median - kernels);
    bars.emplace_back(object{{"name", title},
                             {"own", data(bars.empty())},
                             {"time", in_milliseconds(timed.seconds.median)},
                             {"whole", percent(timed.seconds.median)},
                             {"kernels", percent(kernels)},
                             {"copies", percent(copies)},
                             {"low", percent(timed.seconds.low)},
                             {"high", percent(timed.seconds.high)},
                             {"kernel_time", if_split(device.kernel_seconds)},
                             {"copy_time", if_split(device.copy_seconds)},
                             {"other_time", if_split(timed.seconds.median - kernels - copies)}});
  }
  return object{{"method", method_of(speed)},
                {"measured", data(!speed.scale)},
                {"bars", bars},
                {"split_up", data(split_up)}};
}

data sizes_of(const Observations& observed) {
  if (observed.sizes.empty() || !observed.speed) return {false};
  list rows;
  bool has_kernels = false;
  const SweptSize* above = nullptr;
  for (const SweptSize& size : observed.sizes) {
    object row{{"label", printable(size.label)},
               {"shape", printable(shell_quote(size.shape))},
               {"failed", data(size.times.empty())}};
    if (!size.times.empty()) {
      const auto& [name, seconds, kernel_seconds] = size.times.front();
      has_kernels |= kernel_seconds.has_value();
      const auto* handout = size.find(name_of(course::Role::handout));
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
      {"break_even", unless_empty(break_even_of(observed.sizes, submission_name,
                                                observed.speed->scale.has_value()))},
      {"has_kernels", data(has_kernels)},
      {"unit", unless_empty(printable(work.unit))},
      {"has_flops", data(work.flops > 0)},
      {"rows", rows}};
}

data scaling_of(const std::vector<SweptSize>& scaling) {
  if (scaling.empty()) return {false};
  list rows;
  const auto* first = scaling.front().find(submission_name);
  for (const SweptSize& size : scaling) {
    const auto* own = size.find(submission_name);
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

// The first piece of advice is left out if it is shown as the most helpful one.
list advice_of(const Result& result) {
  list rows;
  if (!result.observed.counts) return rows;
  for (const SpeedAdvice& advice :
       result.observed.counts->advice |
           std::views::drop(result.marks.speed_advice.empty() ? 0 : 1)) {
    rows.emplace_back(
        object{{"topic", name_of(advice.topic)},
               {"place", unless_empty(advice.line ? advice.line->text() : "")},
               {"anchor", advice.line ? anchor_of(*advice.line, result.submission.files) : ""},
               {"message", words(advice.message)}});
  }
  return rows;
}

list cases_of(const Result& result) {
  list rows;
  const auto add = [&](const course::Case& test_case, const std::string& outcome,
                       const char* tone) {
    const std::string shape = printable(test_case.shape.text());
    rows.emplace_back(object{{"group", result.title_of_group(test_case.group)},
                             {"shape", shape.empty() && test_case.secret ? "hidden" : shape},
                             {"seed", test_case.secret ? "secret" : "public"},
                             {"outcome", outcome},
                             {"tone", tone}});
  };
  for (const auto& [test_case, failure] : result.observed.cases)
    add(test_case, failure ? name_of(*failure) : "right", failure ? "bad" : "good");
  for (const auto& [test_case, reason] : result.observed.skipped)
    add(test_case, "skipped: " + name_of(reason), "faint");
  return rows;
}

list faults_of(const Result& result) {
  list rows;
  for (const SiteOutcome& site : result.observed.sites) {
    rows.emplace_back(object{{"place", place_of(site.lines)},
                             {"anchor", anchor_of(site.lines.at(0), result.submission.files)},
                             {"fault", words(site.fault)},
                             {"outcome", name_of(site.handling)},
                             {"tone", site.is_handled() ? "good" : "bad"}});
  }
  return rows;
}

}  // namespace

const char* page_style() {
  return
#include "report/style.css.inc"
      ;
}

std::string to_html(const Result& result, const std::optional<StaffAdjustments>& adjusted) {
  const Observations& observed = result.observed;
  const std::vector<Finding> shown_findings = with_consequences_merged(observed.findings);
  const std::vector<FindingGroup> groups = grouped(shown_findings);
  const list findings = findings_of(result, groups);
  const list milestones = milestones_of(result);
  const bool has_counted_advice = observed.counts && !observed.counts->advice.empty();
  list changes;
  for (const Message& change : result.since_last_check) changes.emplace_back(words(change));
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

  const data all(
      object{{"lab", result.title},
             {"platform", unless_empty(platform_of(result))},
             {"path", unless_empty(path_of(result))},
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
             {"milestone_count", count_of(milestones.size())},
             {"milestones", milestones},
             {"change_count", count_of(changes.size())},
             {"changes", changes},
             {"speed_summary", words(result.marks.speed_summary)},
             {"most_helpful", unless_empty(words(result.marks.speed_advice))},
             {"other_advice", advice_of(result)},
             {"read_more", has_counted_advice ? data(words(say("speed.read-more"))) : data(false)},
             {"case_count", count_of(observed.cases.size() + observed.skipped.size())},
             {"cases", cases_of(result)},
             {"fault_count", count_of(observed.sites.size())},
             {"faults", faults_of(result)},
             {"sources", sources_of(result, groups, adjusted)},
             {"hash", result.submission.hash()},
             {"compiler", unless_empty(result.compiler)},
             {"version", GPULAB_VERSION}});
  return kainjow::mustache::mustache(page).render(all);
}

}  // namespace gpulab::report
