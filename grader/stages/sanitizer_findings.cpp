// Reads what AddressSanitizer and UndefinedBehaviorSanitizer print about host code.
#include <charconv>

#include "stages/checkers.hpp"
#include "support/text.hpp"

namespace gpulab::stages {
namespace {

constexpr std::string_view address_mark = "ERROR: AddressSanitizer: ";
constexpr std::string_view behaviour_mark = ": runtime error: ";

struct SanitizerReport {
  std::string headline;
  bool is_address = false;
  std::string access;    // "READ of size 4"
  std::string position;  // "0 bytes to the right of 40-byte region"
  // The stack of the access, and perhaps those of the release and the allocation.
  std::vector<protocol::Stack> stacks{1};
};

std::string between(const std::string& line, std::string_view start, std::string_view end) {
  const std::size_t from = line.find(start) + start.size();
  return line.substr(from, line.find(end, from) - from);
}

std::vector<SanitizerReport> read_reports(std::string_view output) {
  constexpr std::size_t most_reports = 100;
  std::vector<SanitizerReport> reports;
  for (const std::string& line : lines_of(output)) {
    const bool is_address = contains(line, address_mark);
    if (is_address || contains(line, behaviour_mark)) {
      if (reports.size() == most_reports) break;
      reports.push_back(
          {between(line, is_address ? address_mark : behaviour_mark, is_address ? " on " : "\n"),
           is_address});
    } else if (reports.empty()) {
      continue;
    } else if (line.starts_with(execution::sanitizer_frame_mark)) {
      add_sanitizer_frame(line, reports.back().stacks.back());
    } else if (line.starts_with("READ of") || line.starts_with("WRITE of")) {
      reports.back().access = line.substr(0, line.find(" at "));
    } else if (contains(line, " is located ") && contains(line, "-byte region")) {
      reports.back().position = between(line, " is located ", " [");
    } else if (line.ends_with(" here:") || line.ends_with(" in frame")) {
      reports.back().stacks.emplace_back();
    }
  }
  return reports;
}

// Returns nothing for a report about the sanitizer's own limits. `lines` has the lines of each
// stack.
std::optional<Finding> finding_for(const SanitizerReport& report, const std::vector<Lines>& lines) {
  const auto says = [&](std::string_view words) { return contains(report.headline, words); };
  const auto finding = [&](FindingCode code, const std::string& key) {
    return Finding{
        .code = code,
        .stage = Stage::safety,
        .lines = lines[0],
        .message = say(key, {{"headline", report.headline},
                             {"writes", report.access.starts_with("WRITE")},
                             {"position", replace_all(report.position, " of ", " of a ")},
                             {"place", lines.size() > 1 ? first_place(lines[1]) : ""}}),
        .advice = general_advice(code)};
  };
  using enum FindingCode;
  if (!report.is_address) {
    const bool is_outside = says("out of bounds") || says("insufficient space");
    return finding(says("misaligned") ? misaligned
                   : is_outside       ? out_of_bounds
                                      : undefined_behavior,
                   "host.other");
  }
  if (says("double-free")) return finding(use_after_free, "host.double-free");
  if (says("use-after-free")) return finding(use_after_free, "host.use-after-free");
  if (says("stack-use-after")) return finding(use_after_free, "host.use-after-scope");
  if (says("use-after-poison")) return finding(out_of_bounds, "host.outside-argument");
  if (says("buffer-") || says("container-overflow") || says("unknown-crash"))
    return finding(out_of_bounds, "host.outside-array");
  if (says("mismatch") || says("attempting free") || says("param"))
    return finding(undefined_behavior, "host.other");
  return std::nullopt;
}

}  // namespace

void add_sanitizer_frame(const std::string& line, protocol::Stack& stack) {
  const std::size_t number = line.rfind(" 0x");
  if (number == std::string::npos || !line.substr(0, number).ends_with(execution::program_file))
    return;
  std::from_chars(line.data() + number + 3, line.data() + line.size(), stack.emplace_back(), 16);
}

std::vector<Finding> sanitizer_findings(const execution::HostContext& host,
                                        const execution::Program& program,
                                        const execution::RunLog& log) {
  std::vector<Finding> findings;
  for (const SanitizerReport& report : read_reports(log.output)) {
    const auto by_stack = execution::lines_of_stacks(host, program, report.stacks);
    std::vector<Lines> lines(report.stacks.size());
    std::ranges::transform(report.stacks, lines.begin(),
                           [&](const protocol::Stack& stack) { return by_stack.at(stack); });
    if (lines[0].empty()) continue;  // None of the student's lines led there.
    if (std::optional<Finding> finding = finding_for(report, lines))
      findings.push_back(*std::move(finding));
  }
  return findings;
}

}  // namespace gpulab::stages
