// Reads what ThreadSanitizer prints about data races between a program's threads.

#include "stages/assigned_variables.hpp"
#include "stages/checkers.hpp"
#include "stages/combine.hpp"
#include "support/text.hpp"

namespace gpulab::stages {
namespace {

struct ThreadAccess {
  bool writes = false;
  bool is_atomic = false;
  protocol::Stack stack;
};

struct ThreadRace {
  std::vector<ThreadAccess> accesses;  // The later one, and then the earlier.
  bool is_on_heap = false;
};

std::vector<ThreadRace> read_races(std::string_view output) {
  constexpr std::size_t most_races = 100;
  std::vector<ThreadRace> races;
  bool is_in_race = false;
  bool is_in_access = false;
  for (const std::string& line : lines_of(output)) {
    if (contains(line, "WARNING: ThreadSanitizer: ")) {
      is_in_race = contains(line, "data race") && races.size() < most_races;
      if (is_in_race) races.emplace_back();
    }
    if (!is_in_race) continue;
    const std::string words = lower_case(line);
    if (line.starts_with(execution::sanitizer_frame_mark)) {
      if (is_in_access) add_sanitizer_frame(line, races.back().accesses.back().stack);
      continue;
    }
    is_in_access = contains(words, "read of size") || contains(words, "write of size");
    if (is_in_access)
      races.back().accesses.push_back({contains(words, "write of"), contains(words, "atomic")});
    races.back().is_on_heap |= contains(line, "Location is heap block");
  }
  return races;
}

Message access_by_thread(const ThreadAccess& access) {
  return say("threads.access", {{"writes", access.writes}, {"is_atomic", access.is_atomic}});
}

// The first access has lines. It is a write, unless the write has none.
Finding describe_race(const FileSet& files, const ThreadRace& race, const Lines& written_at,
                      const Lines& other_lines) {
  const AssignedVariable variable = assigned_variable(
      files, written_at.front(), other_lines.empty() ? written_at.front() : other_lines.front(),
      race.is_on_heap);
  const bool is_same_line = !other_lines.empty() && other_lines.front() == written_at.front();
  const std::vector<Fact> facts{{"variable", variable.name},
                                {"is_element", variable.is_element},
                                {"operation", variable.operation},
                                {"kind", variable.kind}};
  Finding finding{.code = FindingCode::race,
                  .stage = Stage::safety,
                  .lines = written_at,
                  .message = say("threads.race", facts),
                  .advice = say("threads.race.advice", facts)};
  finding.message.set("own", access_by_thread(race.accesses[0]));
  finding.message.set("other", access_by_thread(race.accesses[1]));
  finding.message.set("other_place", is_same_line ? "" : first_place(other_lines));
  finding.message.set("same_line", is_same_line);
  if (!other_lines.empty()) finding.other = other_lines.front();
  return finding;
}

}  // namespace

std::vector<Finding> archer_findings(const execution::HostContext& host,
                                     const execution::Program& program,
                                     const execution::RunLog& log) {
  if (program.build_type != execution::BuildType::races) return {};
  std::vector<ThreadRace> races = read_races(log.output);
  std::erase_if(races, [](const ThreadRace& race) { return race.accesses.size() != 2; });
  if (races.empty()) return {};
  std::vector<protocol::Stack> stacks;
  for (const ThreadRace& race : races)
    stacks.insert(stacks.end(), {race.accesses[0].stack, race.accesses[1].stack});
  const auto lines = execution::lines_of_stacks(host, program, stacks);

  std::vector<Finding> found;
  for (ThreadRace& race : races) {
    // The write is blamed, and of two writes the one on the earlier line. So it does not matter
    // which came first.
    std::ranges::sort(race.accesses, {}, [&](const ThreadAccess& access) {
      const Lines& own = lines.at(access.stack);
      return std::tuple(own.empty(), !access.writes, access.is_atomic, own);
    });
    const Lines& first = lines.at(race.accesses[0].stack);
    if (!first.empty())
      found.push_back(describe_race(program.files, race, first, lines.at(race.accesses[1].stack)));
  }
  std::ranges::stable_sort(found, {}, [](const Finding& finding) {
    return std::pair(finding.lines.front(), finding.other);
  });
  std::vector<Finding> findings;
  for (Finding& finding : found) add_once(findings, std::move(finding));
  return findings;
}

}  // namespace gpulab::stages
