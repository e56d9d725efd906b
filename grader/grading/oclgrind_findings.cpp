// Reads what Oclgrind prints about OpenCL kernels: a headline, then lines that start with a tab.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "grading/defects.hpp"
#include "support/display.hpp"

namespace gpulab::grading {
namespace {

struct Complaint {
  std::string headline;
  std::string kernel;
  std::vector<std::string> work_items;
  Lines lines;
};

// Oclgrind was given text, not a file, but it quotes the line. That may also lie in a string.
std::optional<SourceLine> find_quoted(const execution::Program& program, int number,
                                      std::string_view quoted) {
  std::optional<SourceLine> elsewhere;
  for (const auto& [name, content] : program.files) {
    if (name.starts_with(execution::gpulab_folder) || quoted.empty()) continue;
    SourceLine here{name};
    for (const std::string& line : lines_of(content)) {
      ++here.line;
      if (!contains(line, quoted)) continue;
      if (here.line == number) return here;
      if (!elsewhere) elsewhere = here;
    }
  }
  return elsewhere;
}

std::vector<Complaint> read_complaints(const execution::Program& program, std::string_view output) {
  std::vector<Complaint> complaints;
  std::map<std::pair<int, std::string>, std::optional<SourceLine>> places;
  const std::vector<std::string> lines = lines_of(output);
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    const std::string& line = lines[i];
    if (line.starts_with("\tKernel:")) {
      complaints.push_back({lines[i - 1], std::string(trim(line.substr(line.find(':') + 1)))});
    } else if (complaints.empty() || !line.starts_with('\t')) {
      continue;
    } else if (const std::size_t start = line.find("Global("); start != std::string::npos) {
      const std::string item = line.substr(start + 6, line.find(' ', start) - start - 6);
      complaints.back().work_items.push_back(
          item.ends_with(",0,0)") ? item.substr(1, item.size() - 6) : item);
    } else if (constexpr std::string_view mark = "\tAt line "; line.starts_with(mark)) {
      int number = 0;
      std::from_chars(line.data() + mark.size(), line.data() + line.size(), number);
      const auto [place, is_new] = places.try_emplace({number, lines[i + 1]});
      if (is_new) place->second = find_quoted(program, number, trim(lines[i + 1]));
      if (const auto& found = place->second) complaints.back().lines.push_back(*found);
    }
  }
  return complaints;
}

std::optional<Finding> in_words(const Complaint& complaint) {
  const auto says = [&](std::string_view words) { return contains(complaint.headline, words); };
  const auto item = [&](std::size_t index) {
    return index < complaint.work_items.size() ? "work-item " + complaint.work_items[index]
                                               : "a work-item";
  };
  const char* space = says("local memory")      ? "local"
                      : says("private memory")  ? "private"
                      : says("constant memory") ? "constant"
                                                : "global";
  if (says("data race")) {
    Finding race{.code = "race"};
    if (complaint.lines.size() > 1) race.other = complaint.lines[1];
    race.message =
        fmt::format("{} here and {}{} touch the same {} memory, and {}. Nothing orders the two.",
                    item(0), item(1), race.other ? " at " + race.other->text() : "", space,
                    says("Write-write") ? "both write" : "one writes");
    race.advice =
        "Put a barrier between the two, with the fence flag for that memory, or make both atomic. "
        "Only the end of a launch orders different work-groups.";
    return race;
  }
  if (says("not aligned") || says("Unaligned")) {
    return Finding{
        .code = "misaligned",
        .message = item(0) + " uses an address that is not a multiple of the value's size."};
  }
  if (says("Invalid read of") || says("Invalid write of") || says("exceeds static array size")) {
    return Finding{.code = "out-of-bounds",
                   .message = says("exceeds")
                                  ? item(0) + " indexes past the end of an array."
                                  : fmt::format("{} {} outside a buffer in {} memory.", item(0),
                                                says("read") ? "reads" : "writes", space)};
  }
  if (says("divergence detected")) {
    return Finding{.code = "barrier-divergence",
                   .message = "only some work-items of a group come to this barrier.",
                   .advice =
                       "Every work-item of a group must come to the same barrier; unlike in CUDA, "
                       "none may return before it."};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Finding> oclgrind_findings(const execution::Program& program, std::string_view output) {
  std::vector<Finding> findings;
  for (const Complaint& complaint : read_complaints(program, output)) {
    std::optional<Finding> finding = in_words(complaint);
    if (!finding) continue;
    finding->stage = Stage::safety;
    if (!complaint.lines.empty()) finding->lines = {complaint.lines.front()};
    finding->message = printable(fmt::format("In {}, {}", complaint.kernel, finding->message));
    if (finding->advice.empty()) finding->advice = safety_advice(finding->code);
    add_once(findings, *std::move(finding));
  }
  return findings;
}

}  // namespace gpulab::grading
