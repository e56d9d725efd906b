#include "grading/defects.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/display.hpp"

namespace gpulab::grading {

namespace {

std::set<SourceLine> places_of(const Finding& finding) {
  std::set<SourceLine> places;
  if (!finding.lines.empty()) places.insert(finding.lines.front());
  if (finding.other) places.insert(*finding.other);
  return places;
}

// One missing barrier sets every access before it against every access after it.
bool share_a_cause(const Finding& known, const Finding& race) {
  if (known.thread && race.thread) {
    return known.thread->kernel == race.thread->kernel && known.allocation == race.allocation;
  }
  return std::ranges::any_of(
      places_of(race), [&](const SourceLine& line) { return places_of(known).contains(line); });
}

void list_under(Finding& known, const Finding& finding) {
  for (const SourceLine& line : places_of(finding)) {
    if (!places_of(known).contains(line) && std::ranges::count(known.also, line.text()) == 0) {
      known.also.push_back(line.text());
    }
  }
}

}  // namespace

std::string safety_advice(const std::string& code) {
  static const std::map<std::string, std::string> advice{
      {"out-of-bounds",
       "Check the index against the array's length, in the last block too, and the size that you "
       "allocate, which is in bytes."},
      {"misaligned",
       "A value must lie at a multiple of its size. Check any cast of a pointer, and put the "
       "widest type first where arrays share one buffer."},
      {"use-after-free",
       "Free a buffer once, after its last use. A copy of an object that frees it in its "
       "destructor frees it too."},
      {"race",
       "Put a barrier between the two, or make both atomic, or give each thread a place of its "
       "own. Only the end of a launch orders different blocks."},
      {"uninitialized",
       "Fresh memory holds anything. Write it first: set it from the host, or have the threads "
       "clear it and then meet at a barrier."},
      {"barrier-divergence",
       "Every thread of a block must come to the same barrier. Move it out of the branch or the "
       "loop, and put the condition round the work alone."},
      {"undefined-behavior",
       "C++ gives this no meaning, so the optimiser may do anything with it, even if it seems to "
       "work now."}};
  return advice.at(code);
}

std::vector<Leak> find_leaks(const execution::HostContext& host, const execution::Program& program,
                             const protocol::Trace& trace, const std::string& when) {
  std::vector<protocol::Stack> stacks;
  for (const protocol::Event& event : trace) {
    if (event.kind == protocol::EventKind::leak) stacks.push_back(event.site.stack);
  }
  if (stacks.empty()) return {};
  const auto lines = execution::lines_of_stacks(host, program, stacks);
  std::map<Lines, std::pair<protocol::Site, std::uint64_t>> held;
  for (const protocol::Event& event : trace) {
    if (event.kind != protocol::EventKind::leak || lines.at(event.site.stack).empty()) continue;
    held.try_emplace(lines.at(event.site.stack), event.site, 0).first->second.second += event.value;
  }
  std::vector<Leak> leaks;
  leaks.reserve(held.size());
  for (const auto& [where, leak] : held) {
    leaks.push_back(
        {{.code = "leak",
          .stage = Stage::safety,
          .lines = where,
          .message = fmt::format("Memory allocated here was never released: {} was still held {}.",
                                 in_bytes(leak.second), when),
          .advice = "Release it on every way out of the function"},
         leak.first});
  }
  return leaks;
}

void add_once(std::vector<Finding>& findings, Finding finding) {
  constexpr std::size_t most_of_a_code = 4;
  std::vector<Finding*> alike;
  for (Finding& known : findings) {
    if (known.code != finding.code ||
        (known.stage != finding.stage && known.code != unsupported_code)) {
      continue;
    }
    if (places_of(known) == places_of(finding)) return;
    if (known.code == "race" && share_a_cause(known, finding)) {
      list_under(known, finding);
      return;
    }
    alike.push_back(&known);
  }
  if (alike.size() < most_of_a_code) {
    findings.push_back(std::move(finding));
  } else {
    list_under(*alike.back(), finding);
  }
}

}  // namespace gpulab::grading
