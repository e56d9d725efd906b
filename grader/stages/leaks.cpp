#include "stages/leaks.hpp"

namespace gpulab::stages {

std::vector<Leak> find_leaks(const execution::HostContext& host, const execution::Program& program,
                             const protocol::Trace& at_exit, const Message& when,
                             const Message& advice) {
  std::vector<protocol::Stack> stacks;
  for (const protocol::Event& event : at_exit) {
    if (event.kind == protocol::EventKind::leak) stacks.push_back(event.site.stack);
  }
  if (stacks.empty()) return {};
  const auto lines = execution::lines_of_stacks(host, program, stacks);

  // Memory that a library allocated for itself has none of the student's lines, and is left out.
  std::map<Lines, std::pair<protocol::Site, std::uint64_t>> held;
  for (const protocol::Event& event : at_exit) {
    if (event.kind != protocol::EventKind::leak || lines.at(event.site.stack).empty()) continue;
    held.try_emplace(lines.at(event.site.stack), event.site, 0).first->second.second += event.value;
  }

  std::vector<Leak> leaks;
  leaks.reserve(held.size());
  for (const auto& [where, site_and_bytes] : held) {
    leaks.push_back(
        {{.code = FindingCode::leak,
          .stage = Stage::safety,
          .lines = where,
          .message =
              site_and_bytes.second != 0
                  ? say("leak", {{"size", site_and_bytes.second}, {"when", when}})
                  : say("leak.of-object", {{"call", site_and_bytes.first.call}, {"when", when}}),
          .advice = advice},
         site_and_bytes.first});
  }
  return leaks;
}

}  // namespace gpulab::stages
