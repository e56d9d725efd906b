#include "report/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <ranges>

#include "report/phrases.hpp"
#include "support/display.hpp"

namespace gpulab::report {
namespace {

// Wraps `text` to the style's width. The first line starts with `lead`, which ends at `column`, and
// the other lines are indented to that column.
std::string wrapped(std::string lead, std::size_t column, const std::string& text,
                    const Style& style) {
  const std::string margin(column, ' ');
  std::size_t at = column;
  for (const std::string& word : split(text)) {
    if (at > column) {
      const bool fits = at + 1 + word.size() <= style.width;
      lead += fits ? " " : "\n" + margin;
      at = fits ? at + 1 : column;
    }
    lead += word;
    at += word.size();
  }
  return lead + "\n";
}

std::string quoted_line(const SourceLine& where, const FileSet& sources, const Style& style) {
  const auto file = sources.find(where.file);
  const std::vector<std::string> lines = lines_of(file != sources.end() ? file->second : "");
  const auto index = static_cast<std::size_t>(where.line - 1);
  if (index >= lines.size()) return {};
  return fmt::format("   {} {}\n", style.faint(fmt::format("{:>4} |", where.line)),
                     excerpt(trim(lines[index]), 1));
}

std::string quoted_lines(const Finding& finding, const FileSet& sources, const Style& style) {
  // A compiler quotes the line itself.
  if (finding.lines.empty() || finding.code == FindingCode::build_failed) return {};
  std::string text;
  for (const SourceLine& line :
       std::set{finding.lines[0], finding.other.value_or(finding.lines[0])})
    text += quoted_line(line, sources, style);
  return text;
}

std::string repeats_text(std::span<const Finding* const> repeats, const FileSet& sources,
                         const Style& style) {
  if (repeats.empty()) return {};
  std::string text = wrapped("   ", 3, words(say("repeats", {{"count", repeats.size()}})), style);
  for (const Finding* repeat : repeats) {
    const bool needs_place = repeat->lines.size() > 1 || sources.size() > 1;
    if (needs_place) text += fmt::format("   {}\n", style.faint(place_of(repeat->lines)));
    text += quoted_lines(*repeat, sources, style);
    if (repeats_differ(*repeat)) text += wrapped("   ", 3, words(repeat->message), style);
  }
  return text;
}

std::string group_text(std::size_t number, const FindingGroup& group, const FileSet& sources,
                       const Style& style) {
  const Finding& finding = *group.front();
  std::string text = fmt::format("{}. {}{}\n", number, style.bad(finding.name()),
                                 finding.lines.empty() ? "" : " at " + place_of(finding.lines));
  text += quoted_lines(finding, sources, style) + wrapped("   ", 3, words(finding.message), style);
  for (const std::string& line : lines_of(finding.output))
    text += fmt::format("   {} {}\n", style.faint(">"), line);
  text += repeats_text(std::span(group).subspan(1), sources, style);

  std::vector<std::string> also;
  for (const Finding* one : group) also.insert(also.end(), one->also.begin(), one->also.end());
  if (!also.empty())
    text += wrapped("   " + style.strong("Also:") + "   ", 11, short_list(also), style);
  text += wrapped("   " + style.strong("Try:") + "    ", 11, words(finding.advice), style);
  if (!finding.replay.empty())
    text += fmt::format("   {} {}\n", style.strong("Replay:"), finding.replay);
  return text + "\n";
}

std::string marks_text(double score, double max_score, const Style& style) {
  if (score == 0 && max_score == 0) return style.faint("  not examined");
  const std::string text = fmt::format("{:>6g} / {:<5g}", score, max_score);
  if (score >= max_score) return style.good(text);
  return score > 0 ? style.middling(text) : style.bad(text);
}

std::string section_text(const Section& section, const Style& style) {
  constexpr std::size_t reason_column = 38;
  const auto row = [&](const std::string& title, double score, double max_score,
                       const std::string& reason) {
    std::string text =
        wrapped(title + marks_text(score, max_score, style) + "  ", reason_column, reason, style);
    return reason.empty() ? text.substr(0, text.find_last_not_of(" \n") + 1) + "\n" : text;
  };
  const std::string title = style.strong(fmt::format("{:<22}", title_of(section.stage)));
  if (section.items.size() == 1) {
    return row(title, section.firm_score.value_or(0), section.firm_max_score,
               reason_of(section.items[0]));
  }
  std::string text = row(title, section.firm_score.value_or(0), section.firm_max_score, "");
  for (const Item& item : section.items) {
    text += row(fmt::format("  {:<20}", words(item.title)), item.firm_score, item.firm_max_score,
                reason_of(item));
  }
  return text;
}

std::string times_table(const Speed& speed) {
  Table table{{"", "whole call"}};
  if (speed.submission.device_time)
    table[0].insert(table[0].end(), {"in kernels", "moving data", "everything else"});
  for (const auto& [title, timed] : timed_programs(speed)) {
    table.push_back({title, in_milliseconds(timed.seconds.median)});
    if (!timed.device_time || !speed.submission.device_time) continue;
    const auto [kernels, copies] = *timed.device_time;
    for (const double part :
         {kernels, copies, std::max(timed.seconds.median - kernels - copies, 0.0)})
      table.back().push_back(in_milliseconds(part));
  }
  return aligned(table);
}

std::string kernels_table(const protocol::Profile& profile) {
  constexpr std::size_t most_kernels = 12;
  constexpr std::size_t longest_name = 20;
  std::map<std::size_t, std::string> long_names;  // By row.
  if (profile.kernels.empty()) return {};
  const auto average = [](std::uint64_t sum, std::uint64_t count) {
    return count == 0
               ? "-"
               : fmt::format("{:.1f}", static_cast<double>(sum) / static_cast<double>(count));
  };
  Table table{
      {"", "", "warp", "active threads", "memory segments", "bank", ""},
      {"kernel", "launches", "instructions", "per warp", "per access", "conflicts", "atomics"}};
  for (const protocol::KernelProfile& kernel :
       std::span(profile.kernels).first(std::min(profile.kernels.size(), most_kernels))) {
    const protocol::Counts& counts = kernel.counts;
    // A long name gets a line of its own.
    const bool is_long = kernel.name.size() > longest_name;
    if (is_long) long_names[table.size()] = kernel.name;
    table.push_back(
        {is_long ? "" : kernel.name, std::to_string(kernel.launches),
         std::to_string(counts.instructions), average(counts.active_lanes, counts.instructions),
         average(counts.sectors, counts.global_requests), std::to_string(counts.bank_conflicts),
         std::to_string(counts.atomics + counts.shared_atomics)});
  }
  if (profile.kernels.size() > most_kernels)
    table.push_back({fmt::format("and {} more", profile.kernels.size() - most_kernels)});
  std::string text;
  std::size_t row = 0;
  for (const std::string& line : lines_of(aligned(table))) {
    if (const auto name = long_names.find(row++); name != long_names.end())
      text += "  " + name->second + "\n";
    text += line + "\n";
  }
  return text + fmt::format("  Copied: {} to the device, {} back.\n\n",
                            in_bytes(profile.bytes_to_device), in_bytes(profile.bytes_to_host));
}

std::string advice_text(const std::string& heading, const std::optional<SourceLine>& line,
                        const Message& advice, const FileSet& sources, const Style& style) {
  return fmt::format("  {}{}\n", style.middling(heading), line ? " at " + line->text() : "") +
         (line ? quoted_line(*line, sources, style) : "") +
         wrapped("   ", 3, words(advice), style) + "\n";
}

// The advice from the `first` on.
std::string counts_text(const Counts& counts, std::size_t first, const FileSet& sources,
                        const Style& style) {
  std::string text = kernels_table(counts.profile);
  for (const SpeedAdvice& advice : counts.advice | std::views::drop(first)) {
    text +=
        advice_text("Speed: " + name_of(advice.topic), advice.line, advice.message, sources, style);
  }
  return counts.advice.empty()
             ? text
             : text + wrapped("  ", 2, words(say("speed.read-more")), style) + "\n";
}

std::string speed_text(const Result& result, const Speed& speed, const Style& style) {
  const std::optional<Counts>& counts = result.observed.counts;
  const FileSet& sources = result.submission.files;
  std::string text = style.strong("Speed") + "\n" +
                     wrapped("  ", 2, words(result.marks.speed_summary), style) + "\n";
  // The most helpful advice is the first that the counts give, if they give any.
  const bool has_advice = !result.marks.speed_advice.empty();
  if (has_advice) {
    text +=
        advice_text("Most likely to help",
                    counts && !counts->advice.empty() ? counts->advice.front().line : std::nullopt,
                    result.marks.speed_advice, sources, style);
  }
  text += times_table(speed) + wrapped("  ", 2, method_of(speed) + " " + rates_of(result), style) +
          "\n";
  return counts ? text + counts_text(*counts, has_advice ? 1 : 0, sources, style) : text;
}

std::string milestones_text(const std::vector<MilestoneProgress>& milestones, const Style& style) {
  if (milestones.empty()) return {};
  std::string text = style.strong("Milestones") + "\n";
  for (std::size_t i = 0; i < milestones.size(); ++i) {
    const auto& [title, done, remaining] = milestones[i];
    text += wrapped(
        fmt::format("  {}  ", done ? style.good("done ") : style.middling("to do")), 9,
        fmt::format("{}. {}{}", i + 1, printable(title), done ? "" : ": " + words(remaining)),
        style);
  }
  return text + "\n";
}

// A text of several lines is a program's output, and keeps its own line ends.
std::string paragraph(const std::string& text, const Style& style) {
  return contains(text, "\n") ? text + "\n" : wrapped("", 0, text, style);
}

std::string tried_text(const Result& result, const TriedCase& tried, const Style& style) {
  std::string text = tried.output.empty() ? paragraph(words(say("tried.silent")), style)
                                          : style.strong(words(say("tried.printed"))) + "\n" +
                                                indented(tried.output, 2);
  if (tried.passed)
    text += "\n" + paragraph(words(say("tried.right", {{"case", tried.shape}})), style);
  const std::string profile = profile_text(result, style);
  return profile.empty() ? text : text + "\n" + profile;
}

// A replay lists what it tried.
std::string replay_text(const Observations& observed, const Style& style) {
  std::string text;
  for (const auto& [test_case, failure] : observed.cases) {
    text += fmt::format("  {}: {}\n", printable(test_case.shape.text()),
                        failure ? style.bad(name_of(*failure)) : style.good("right"));
  }
  for (const SiteOutcome& site : observed.sites) {
    const std::string handling = name_of(site.handling);
    text += fmt::format("  {}, {}: {}\n", site.lines.at(0).text(), words(site.fault),
                        site.is_handled() ? style.good(handling) : style.bad(handling));
  }
  return text.empty() ? text : text + "\n";
}

}  // namespace

Style Style::for_descriptor(int descriptor) {
  Style style;
  if (::isatty(descriptor) == 0) return style;
  style.colour = environment_variable("NO_COLOR").empty() && environment_variable("TERM") != "dumb";
  if (winsize size{}; ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    style.width = std::clamp<std::size_t>(size.ws_col, 60, style.width);
  }
  return style;
}

std::string Style::paint(std::string_view code, const std::string& text) const {
  return colour ? fmt::format("\033[{}m{}\033[0m", code, text) : text;
}

std::string indented(std::string_view text, std::size_t spaces) {
  std::string result;
  for (const std::string& line : lines_of(text)) result += std::string(spaces, ' ') + line + "\n";
  return result;
}

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : table) {
    std::string line = fmt::format("  {:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) line += fmt::format("  {:>{}}", row[i], widths[i]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string to_terminal(const std::vector<Finding>& findings, const FileSet& sources,
                        const Style& style) {
  std::string text;
  std::size_t number = 0;
  const std::vector<Finding> shown_findings = with_consequences_merged(findings);
  for (const FindingGroup& group : grouped(shown_findings))
    text += group_text(++number, group, sources, style);
  return text;
}

std::string profile_text(const Result& result, const Style& style) {
  const Observations& observed = result.observed;
  std::string text;
  if (observed.tried && !observed.tried->kernels.empty()) {
    Table table{{"kernel", "launches", "time", "occupancy", "memory throughput"}};
    for (const ProfiledKernel& kernel : observed.tried->kernels) {
      table.push_back({kernel.name, std::to_string(kernel.launches),
                       in_milliseconds(kernel.seconds),
                       fmt::format("{:.0f}%", 100 * kernel.occupancy),
                       fmt::format("{:.1f} GB/s", kernel.bytes_per_second / 1e9)});
    }
    text = aligned(table) + paragraph(words(say("tried.profiled")), style);
  }
  for (const Message& note : observed.notes) text += paragraph(words(note), style);
  return observed.counts ? text + counts_text(*observed.counts, 0, result.submission.files, style)
                         : text;
}

std::string to_terminal(const Result& result, const Style& style) {
  const std::string platform = platform_of(result);
  std::string text = style.strong(result.title) + (platform.empty() ? "" : ": " + platform) + "\n";
  if (const std::string path = path_of(result); !path.empty()) text += style.faint(path) + "\n";
  text += "\n" + to_terminal(result.observed.findings, result.submission.files, style);
  if (const auto& tried = result.observed.tried) return text + tried_text(result, *tried, style);
  if (result.observed.speed) text += speed_text(result, *result.observed.speed, style);
  text += result.scope == Scope::replay ? replay_text(result.observed, style)
                                        : milestones_text(result.marks.milestones, style);

  std::string sheet;
  for (const Section& section : sections_to_show(result)) sheet += section_text(section, style);
  if (!sheet.empty() && result.marks.status != Status::not_built) text += sheet + "\n";
  text += style.strong(headline_of(result)) + "\n";
  for (const std::string& caveat : caveats_of(result)) text += paragraph(caveat, style);

  if (!result.since_last_check.empty()) text += "\n" + style.strong("Since your last check") + "\n";
  for (const Message& change : result.since_last_check)
    text += wrapped("  ", 2, words(change), style);
  return text;
}

std::string to_terminal(const StandaloneCheck& check, const Style& style) {
  std::string text = "\n" + to_terminal(check.findings, check.sources, style);
  if (check.counts) text += counts_text(*check.counts, 0, check.sources, style);
  for (const Message& note : check.notes) text += paragraph(words(note), style);
  if (check.findings.empty() && check.ending && check.ending->code != 0) {
    text += style.bad(words(say("headline.exit-status", {{"status", check.ending->code}}))) + "\n";
  }
  const auto unless_zero = [](std::size_t count) { return count > 0 ? Message(count) : Message(); };
  return text +
         style.strong(
             words(say("headline.standalone", {{"problems", unless_zero(check.findings.size())},
                                               {"device", check.device.name},
                                               {"failures", unless_zero(check.sites.size())}}))) +
         "\n";
}

}  // namespace gpulab::report
