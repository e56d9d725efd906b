// Reads what Oclgrind prints about OpenCL kernels: a headline, then lines that start with a tab.
#include <charconv>

#include "stages/checkers.hpp"
#include "stages/combine.hpp"
#include "stages/source_hints.hpp"
#include "support/text.hpp"

namespace gpulab::stages {
namespace {

struct OclgrindReport {
  std::string headline;
  std::string kernel;
  std::vector<std::string> work_items;
  Lines lines;
  bool stores_scalar = false;
};

// Oclgrind does not know the kernel's file, but it quotes the line. So this looks for that text,
// which may be in a .cl file or in a string of the host code.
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

std::vector<OclgrindReport> read_oclgrind_reports(const execution::Program& program,
                                                  std::string_view output) {
  std::vector<OclgrindReport> reports;
  std::map<std::pair<int, std::string>, std::optional<SourceLine>> places;
  const std::vector<std::string> lines = lines_of(output);
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    const std::string& line = lines[i];
    if (line.starts_with("\tKernel:")) {
      reports.push_back({lines[i - 1], std::string(trim(line.substr(line.find(':') + 1)))});
    } else if (reports.empty() || !line.starts_with('\t')) {
      continue;
    } else if (const std::size_t start = line.find("Global("); start != std::string::npos) {
      const std::string item = line.substr(start + 6, line.find(' ', start) - start - 6);
      reports.back().work_items.push_back(item.ends_with(",0,0)") ? item.substr(1, item.size() - 6)
                                                                  : item);
    } else if (trim(line).starts_with("store ")) {
      reports.back().stores_scalar = !trim(line).starts_with("store <");
    } else if (constexpr std::string_view mark = "\tAt line "; line.starts_with(mark)) {
      int number = 0;
      std::from_chars(line.data() + mark.size(), line.data() + line.size(), number);
      const auto [place, is_new] = places.try_emplace({number, lines[i + 1]});
      if (is_new) place->second = find_quoted(program, number, trim(lines[i + 1]));
      if (const auto& found = place->second) reports.back().lines.push_back(*found);
    }
  }
  return reports;
}

const char* space_in(const std::string& headline) {
  for (const char* space : {"local", "private", "constant"}) {
    if (contains(headline, std::string(space) + " memory")) return space;
  }
  return "global";
}

std::optional<Finding> finding_for(const execution::Program& program,
                                   const OclgrindReport& report) {
  const auto says = [&](std::string_view words) { return contains(report.headline, words); };
  const auto work_item = [&](std::size_t index) {
    return say("work-item",
               {{"id", index < report.work_items.size() ? report.work_items[index] : ""}});
  };
  const char* space = space_in(report.headline);
  const auto finding = [&](FindingCode code, const std::string& key, Message advice,
                           std::vector<Fact> facts = {}) {
    facts.insert(facts.end(), {{"item", work_item(0)}, {"space", space}});
    return Finding{.code = code,
                   .stage = Stage::safety,
                   .lines = report.lines.empty() ? Lines{} : Lines{report.lines.front()},
                   .message = say("in-kernel", {{"kernel", report.kernel},
                                                {"what", say(key, std::move(facts))}}),
                   .advice = std::move(advice)};
  };

  using enum FindingCode;
  if (says("data race")) {
    const auto other = report.lines.size() > 1 ? std::optional(report.lines[1]) : std::nullopt;
    const auto loop_end =
        other ? race_across_iterations(program.files, report.lines[0], *other) : std::nullopt;
    Finding found = finding(
        race, "opencl.race",
        say("opencl.race.advice", {{"loop_end", loop_end ? Message(loop_end->line) : Message()}}),
        {{"other", work_item(1)},
         {"other_place", other ? other->text() : ""},
         {"both_write", says("Write-write")}});
    found.other = other;
    return found;
  }
  if (says("not aligned") || says("Unaligned"))
    return finding(misaligned, "opencl.misaligned", general_advice(misaligned));
  if (says("Invalid read of") || says("Invalid write of") || says("exceeds static array size")) {
    return finding(out_of_bounds, "opencl.out-of-bounds", general_advice(out_of_bounds),
                   {{"in_array", says("exceeds")}, {"reads", says("read")}});
  }
  if (says("ninitialized")) {
    return finding(uninitialized, "opencl.unwritten", say("opencl.unwritten.advice"),
                   {{"use", says("written to")    ? "store"
                            : says("Controlflow") ? "branch"
                                                  : "address"}});
  }
  if (says("divergence detected"))
    return finding(barrier_divergence, "opencl.barrier", say("opencl.barrier.advice"));
  return std::nullopt;
}

}  // namespace

std::vector<Finding> oclgrind_findings(const execution::HostContext& /*host*/,
                                       const execution::Program& program,
                                       const execution::RunLog& log) {
  std::vector<Finding> findings;
  for (const OclgrindReport& report : read_oclgrind_reports(program, log.output)) {
    if (std::optional<Finding> finding = finding_for(program, report))
      add_once(findings, *std::move(finding));
  }
  return findings;
}

bool uses_oclgrind(const course::Backend& backend) {
  return std::ranges::count(execution::installed_checkers(backend), course::Checker::oclgrind) > 0;
}

std::optional<Finding> oclgrind_unwritten(const execution::Program& program,
                                          const execution::RunLog& log, Stores stores) {
  for (const OclgrindReport& report : read_oclgrind_reports(program, log.output)) {
    if (!contains(report.headline, "ninitialized")) continue;
    // Correct kernels store the padding of vectors and structs, and the unused part of a tile.
    const bool is_result = stores == Stores::count && report.stores_scalar &&
                           contains(report.headline, "global memory");
    if (is_result || !contains(report.headline, "written to")) return finding_for(program, report);
  }
  return std::nullopt;
}

}  // namespace gpulab::stages
