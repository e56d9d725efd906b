#include "report/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "report/wording.hpp"
#include "support/display.hpp"

namespace gpulab::report {
namespace {

using grading::Finding;

// `lead` starts the first line, and the others hang under its end, which is at `column`.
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

std::string quoted_line(const grading::SourceLine& where, const FileSet& sources,
                        const Style& style) {
  const auto file = sources.find(where.file);
  const std::vector<std::string> lines = lines_of(file != sources.end() ? file->second : "");
  const auto index = static_cast<std::size_t>(where.line - 1);
  if (index >= lines.size()) return {};
  return fmt::format("   {} {}\n", style.faint(fmt::format("{:>4} |", where.line)),
                     excerpt(trim(lines[index]), 1));
}

std::string finding_text(std::size_t number, const Finding& finding, const FileSet& sources,
                         const Style& style) {
  std::string text = fmt::format("{}. {}{}\n", number, style.bad(finding.code),
                                 finding.lines.empty() ? "" : " at " + place_of(finding));
  // A compiler quotes the line itself.
  if (!finding.lines.empty() && finding.code != "build-failed") {
    text += quoted_line(finding.lines[0], sources, style);
  }
  text += wrapped("   ", 3, finding.message, style);
  for (const std::string& line : lines_of(finding.output)) {
    text += fmt::format("   {} {}\n", style.faint(">"), line);
  }
  if (!finding.also.empty()) {
    text += wrapped("   " + style.strong("Also:") + "   ", 11, also_of(finding), style);
  }
  text += wrapped("   " + style.strong("Try:") + "    ", 11, finding.advice, style);
  if (!finding.replay.empty()) {
    text += fmt::format("   {} {}\n", style.strong("Replay:"), finding.replay);
  }
  return text + "\n";
}

std::string marks_text(double score, double max_score, const Style& style) {
  const std::string text = fmt::format("{:>6g} / {:<5g}", score, max_score);
  if (score >= max_score) return style.good(text);
  return score > 0 ? style.middling(text) : style.bad(text);
}

std::string section_text(const grading::Section& section, const Style& style) {
  if (!section.score) return {};
  constexpr std::size_t reason_column = 38;
  const auto row = [&](const std::string& title, double score, double max_score,
                       const std::string& reason) {
    std::string text =
        wrapped(title + marks_text(score, max_score, style) + "  ", reason_column, reason, style);
    return reason.empty() ? text.substr(0, text.find_last_not_of(" \n") + 1) + "\n" : text;
  };
  const std::string title = style.strong(fmt::format("{:<22}", title_of(section.stage)));
  if (section.items.size() == 1) {
    return row(title, *section.score, section.max_score, section.items[0].reason);
  }
  std::string text = row(title, *section.score, section.max_score, "");
  for (const grading::Item& item : section.items) {
    text += row(fmt::format("  {:<20}", item.title), item.score, item.max_score, item.reason);
  }
  return text;
}

std::string speed_text(const grading::Speed& speed, const Style& style) {
  std::string text =
      fmt::format("{} on {}, median of {} calls (ratio: this solution's time over the rung's)\n",
                  style.strong("Time"), speed.shape, speed.rounds);
  for (const grading::Contestant& contestant : speed.contestants) {
    text += fmt::format("  {:<14} {:>9}", title_of_contestant(contestant.name),
                        in_milliseconds(contestant.seconds.median));
    if (const auto& device = contestant.device_time) {
      text += fmt::format("  kernels {:>8}, copies {:>8}", in_milliseconds(device->kernel_seconds),
                          in_milliseconds(device->copy_seconds));
    }
    const trial::Estimate& ratio = contestant.ratio;
    if (contestant.name != "submission") {
      text += fmt::format("  ratio {:.2f} {}", ratio.median,
                          style.faint(fmt::format("({:.2f} to {:.2f})", ratio.low, ratio.high)));
    }
    text += "\n";
  }
  return text + "\n";
}

// A replay has no marks, so it lists what it tried.
std::string replay_text(const grading::Observations& observed, const Style& style) {
  std::string text;
  for (const grading::CaseOutcome& outcome : observed.cases) {
    text += fmt::format("  {}: {}\n", printable(outcome.of.shape.text()),
                        outcome.failure ? style.bad(*outcome.failure) : style.good("right"));
  }
  for (const grading::SiteOutcome& site : observed.sites) {
    const std::string handling = name_of(site.handling);
    text += fmt::format(
        "  {}, {}: {}\n", site.lines.at(0).text(), site.fault,
        site.handling < grading::Handling::silent ? style.good(handling) : style.bad(handling));
  }
  return text;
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

std::string to_terminal(const grading::Result& result, const Style& style) {
  const std::string platform = platform_of(result);
  std::string text = fmt::format("{}{}\n{}\n\n", style.strong(result.title),
                                 platform.empty() ? "" : ": " + platform,
                                 style.faint(printable(result.submission.path.string())));
  std::size_t number = 0;
  for (const Finding& finding : result.observed.findings) {
    text += finding_text(++number, finding, result.submission.files, style);
  }
  if (result.observed.speed) text += speed_text(*result.observed.speed, style);

  std::string sheet = result.replay ? replay_text(result.observed, style) : "";
  if (!result.replay && result.marks.status != grading::Status::not_built) {
    for (const grading::Section& section : result.marks.sections) {
      sheet += section_text(section, style);
    }
  }
  text += sheet + (sheet.empty() ? "" : "\n") + style.strong(headline_of(result)) + "\n";
  for (const std::string& caveat : caveats_of(result)) {
    text += contains(caveat, "\n") ? caveat + "\n" : wrapped("", 0, caveat, style);
  }
  return text;
}

std::string to_terminal(const grading::Benchmark& benchmark, const Style& style) {
  std::string text =
      fmt::format("{} on {}\n{}; medians of {} calls; {}\n",
                  style.strong(benchmark.assignment + ", " + benchmark.backend),
                  benchmark.device.name, benchmark.shape, benchmark.rounds, benchmark.compiler);
  const auto naive = benchmark.row("naive").device_time;
  text += fmt::format("  {:<10} {:>9} {:>6} {:>9}", "", "call", "±", "speed-up");
  if (naive) text += fmt::format(" {:>10} {:>9} {:>10}", "kernels", "speed-up", "copies");
  for (const grading::Benchmark::Row& row : benchmark.rows) {
    text += fmt::format("\n  {:<10} {:>9} {:>5.1f}% {:>9.2f}", row.name,
                        in_milliseconds(row.seconds.median),
                        100 * row.seconds.relative_half_width(), row.speed_up);
    if (!naive || !row.device_time) continue;
    text += fmt::format(" {:>10} {:>9.2f} {:>10}", in_milliseconds(row.device_time->kernel_seconds),
                        naive->kernel_seconds / row.device_time->kernel_seconds,
                        in_milliseconds(row.device_time->copy_seconds));
  }
  return text + "\n\n";
}

std::string to_terminal(const grading::Verdict& verdict, const Style& style) {
  if (verdict.skipped) {
    return fmt::format("{}  {:<40} {}\n", style.middling("skipped"), verdict.subject,
                       *verdict.skipped);
  }
  std::string text = fmt::format(
      "{}  {:<40} {}\n", verdict.complaints.empty() ? style.good("ok     ") : style.bad("FAILED "),
      verdict.subject, verdict.summary);
  for (const std::string& complaint : verdict.complaints) text += indented(complaint, 11);
  return text;
}

}  // namespace gpulab::report
