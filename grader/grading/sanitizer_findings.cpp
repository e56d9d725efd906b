// Reads what AddressSanitizer and UndefinedBehaviorSanitizer print about host code.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "grading/defects.hpp"
#include "support/display.hpp"

namespace gpulab::grading {
namespace {

constexpr std::string_view address_mark = "ERROR: AddressSanitizer: ";
constexpr std::string_view behaviour_mark = ": runtime error: ";

struct Report {
  std::string headline;
  bool is_address = false;
  std::string access;       // "READ of size 4"
  std::string whereabouts;  // "0 bytes to the right of 40-byte region"
  std::vector<protocol::Stack> stacks{
      1};  // The access's, then perhaps the release's and the allocation's.
};

void add_frame(const std::string& line, protocol::Stack& stack) {
  const std::size_t number = line.rfind(" 0x");
  if (number == std::string::npos || !line.substr(0, number).ends_with(execution::program_file))
    return;
  std::from_chars(line.data() + number + 3, line.data() + line.size(), stack.emplace_back(), 16);
}

std::string between(const std::string& line, std::string_view start, std::string_view end) {
  const std::size_t from = line.find(start) + start.size();
  return line.substr(from, line.find(end, from) - from);
}

std::vector<Report> read_reports(std::string_view output) {
  constexpr std::size_t most_reports = 100;
  std::vector<Report> reports;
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
      add_frame(line, reports.back().stacks.back());
    } else if (line.starts_with("READ of") || line.starts_with("WRITE of")) {
      reports.back().access = line.substr(0, line.find(" at "));
    } else if (contains(line, " is located ") && contains(line, "-byte region")) {
      reports.back().whereabouts = between(line, " is located ", " [");
    } else if (line.ends_with(" here:") || line.ends_with(" in frame")) {
      reports.back().stacks.emplace_back();
    }
  }
  return reports;
}

// Nothing for a report that is about the sanitizer's own limits.
std::optional<Finding> in_words(const Report& report, const std::vector<Lines>& lines) {
  const auto says = [&](std::string_view words) { return contains(report.headline, words); };
  const auto at = [&](std::string_view what, std::size_t stack) {
    return stack < lines.size() && !lines[stack].empty()
               ? fmt::format(", {} at {}", what, lines[stack][0].text())
               : "";
  };
  if (!report.is_address) {
    return Finding{.code = says("misaligned") ? "misaligned"
                           : says("out of bounds") || says("insufficient space")
                               ? "out-of-bounds"
                               : "undefined-behavior",
                   .message = fmt::format("In host code: {}.", report.headline)};
  }
  const std::string verb = report.access.starts_with("WRITE") ? "writes" : "reads";
  if (says("double-free")) {
    return Finding{.code = "use-after-free",
                   .message = fmt::format("Host code frees memory a second time{}.",
                                          at("having freed it", 1))};
  }
  if (says("use-after-free")) {
    return Finding{.code = "use-after-free",
                   .message = fmt::format("Host code {} memory after its release{}.", verb,
                                          at("which was", 1))};
  }
  if (says("stack-use-after")) {
    return Finding{
        .code = "use-after-free",
        .message = fmt::format("Host code {} a local variable whose scope has ended.", verb)};
  }
  if (says("use-after-poison")) {
    return Finding{
        .code = "out-of-bounds",
        .message = fmt::format("Host code {} outside one of the arrays that it was given.", verb)};
  }
  if (says("buffer-") || says("container-overflow") || says("unknown-crash")) {
    return Finding{.code = "out-of-bounds",
                   .message = report.whereabouts.empty()
                                  ? fmt::format("Host code {} outside an array.", verb)
                                  : fmt::format("Host code {} {}{}.", verb,
                                                replace_all(report.whereabouts, " of ", " of a "),
                                                at("allocated", 1))};
  }
  if (!says("mismatch") && !says("attempting free") && !says("param")) return std::nullopt;
  return Finding{.code = "undefined-behavior",
                 .message = fmt::format("In host code: {}.", report.headline)};
}

}  // namespace

std::vector<Finding> sanitizer_findings(const execution::HostContext& host,
                                        const execution::Program& program,
                                        std::string_view output) {
  std::vector<Finding> findings;
  for (const Report& report : read_reports(output)) {
    const auto by_stack = execution::lines_of_stacks(host, program, report.stacks);
    std::vector<Lines> lines(report.stacks.size());
    std::ranges::transform(report.stacks, lines.begin(),
                           [&](const protocol::Stack& stack) { return by_stack.at(stack); });
    std::optional<Finding> finding = in_words(report, lines);
    if (!finding || lines[0].empty()) continue;
    finding->stage = Stage::safety;
    finding->lines = lines[0];
    finding->message = printable(finding->message);
    finding->advice = safety_advice(finding->code);
    findings.push_back(*std::move(finding));
  }
  return findings;
}

}  // namespace gpulab::grading
