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
  if (finding.other && !finding.lines.empty() && *finding.other != finding.lines[0]) {
    text += quoted_line(*finding.other, sources, style);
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
  if (score == 0 && max_score == 0) return style.faint("  not examined");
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
    return row(title, section.firm_score.value_or(0), section.firm_max_score,
               reason_of(section.items[0]));
  }
  std::string text = row(title, section.firm_score.value_or(0), section.firm_max_score, "");
  for (const grading::Item& item : section.items) {
    text += row(fmt::format("  {:<20}", item.title), item.firm_score, item.firm_max_score,
                reason_of(item));
  }
  return text;
}

std::string speed_text(const grading::Speed& speed, const std::string& rates, const Style& style) {
  std::string text =
      wrapped(style.strong("Time") + " ", 5,
              method_of(speed) + " (ratio: this solution's time over the rung's)", style);
  for (const grading::TimedProgram& timed : speed.programs) {
    text += fmt::format("  {:<14} {:>9}", title_of_contestant(timed.name),
                        in_milliseconds(timed.seconds.median));
    if (const auto& device = timed.device_time) {
      text += fmt::format("  kernels {:>8}, copies {:>8}", in_milliseconds(device->kernel_seconds),
                          in_milliseconds(device->copy_seconds));
    }
    const execution::MedianInterval& ratio = timed.ratio;
    if (timed.name != "submission") {
      text += fmt::format("  ratio {:.2f}", ratio.median);
      if (!speed.scale) {
        text += style.faint(fmt::format(" ({:.2f} to {:.2f})", ratio.low, ratio.high));
      }
    }
    text += "\n";
  }
  return text + (rates.empty() ? "" : wrapped("  ", 2, rates, style)) + "\n";
}

std::string kernels_text(const protocol::Profile& profile, const Style& style) {
  constexpr std::size_t most_kernels = 12;
  if (profile.kernels.empty()) return {};
  const auto each = [](std::uint64_t count, std::uint64_t test_case) {
    return test_case == 0
               ? "-"
               : fmt::format("{:.1f}", static_cast<double>(count) / static_cast<double>(test_case));
  };
  std::string text = style.strong(fmt::format("{:<24} {:>8} {:>13} {:>7} {:>15} {:>14} {:>10}",
                                              "Kernel", "launches", "instructions", "lanes",
                                              "sectors/request", "bank conflicts", "atomics")) +
                     "\n";
  for (const protocol::KernelProfile& kernel :
       std::span(profile.kernels).first(std::min(profile.kernels.size(), most_kernels))) {
    const protocol::Counts& counts = kernel.counts;
    text += fmt::format("{:<24.24} {:>8} {:>13} {:>7} {:>15} {:>14} {:>10}\n",
                        kernel.name.substr(kernel.name.rfind(':') + 1), kernel.launches,
                        counts.instructions, each(counts.active_lanes, counts.instructions),
                        each(counts.sectors, counts.global_requests), counts.bank_conflicts,
                        counts.atomics + counts.shared_atomics);
  }
  if (profile.kernels.size() > most_kernels) {
    text += fmt::format("and {} more\n", profile.kernels.size() - most_kernels);
  }
  return text + fmt::format("Copied: {} to the device, {} back.\n\n",
                            in_bytes(profile.bytes_to_device), in_bytes(profile.bytes_to_host));
}

std::string counts_text(const grading::Counts& counts, const FileSet& sources, const Style& style) {
  std::string text = kernels_text(counts.profile, style);
  for (const grading::SpeedAdvice& tip : counts.tips) {
    text += fmt::format("{}{}\n", style.middling("Speed: " + tip.topic),
                        tip.line ? " at " + tip.line->text() : "");
    if (tip.line) text += quoted_line(*tip.line, sources, style);
    text += wrapped("   ", 3, tip.message, style) + "\n";
  }
  return text;
}

std::string findings_text(const std::vector<Finding>& findings, const FileSet& sources,
                          const Style& style) {
  std::string text;
  std::size_t number = 0;
  for (const Finding& finding : findings) text += finding_text(++number, finding, sources, style);
  return text;
}

std::string notes_text(const std::vector<std::string>& notes, const Style& style) {
  std::string text;
  for (const std::string& note : notes) {
    text += contains(note, "\n") ? note + "\n" : wrapped("", 0, note, style);
  }
  return text;
}

// A replay has no marks, so it lists what it tried.
std::string replay_text(const grading::Observations& observed, const Style& style) {
  std::string text;
  for (const grading::CaseOutcome& outcome : observed.cases) {
    text += fmt::format("  {}: {}\n", printable(outcome.test_case.shape.text()),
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
  text += findings_text(result.observed.findings, result.submission.files, style);
  if (const auto& counts = result.observed.counts) {
    text += counts_text(*counts, result.submission.files, style);
  }
  if (result.observed.speed) text += speed_text(*result.observed.speed, rates_of(result), style);

  std::string sheet = result.replay ? replay_text(result.observed, style) : "";
  if (!result.replay && result.marks.status != grading::Status::not_built) {
    for (const grading::Section& section : result.marks.sections) {
      sheet += section_text(section, style);
    }
  }
  text += sheet + (sheet.empty() ? "" : "\n") + style.strong(headline_of(result)) + "\n";
  return text + notes_text(caveats_of(result), style);
}

std::string to_terminal(const grading::StandaloneCheck& audit, const Style& style) {
  std::string text = "\n";
  if (audit.counts) text += counts_text(*audit.counts, audit.sources, style);
  text += findings_text(audit.findings, audit.sources, style) + notes_text(audit.notes, style);
  if (audit.findings.empty() && audit.ending && audit.ending->code != 0) {
    text += style.bad(fmt::format("The program exited with status {}.", audit.ending->code)) + "\n";
  }
  const std::string faults =
      audit.sites.empty() ? ""
                          : fmt::format(", with {} tried", counted(audit.sites.size(), "failure"));
  const std::string found =
      audit.findings.empty() ? "no problem" : counted(audit.findings.size(), "problem");
  return text + style.strong(fmt::format("Found {} on {}{}.", found, audit.device.name, faults)) +
         "\n";
}

std::string to_terminal(const std::vector<Finding>& findings, const FileSet& sources,
                        const Style& style) {
  return findings_text(findings, sources, style);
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
