#include "execution/symbols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::execution {
namespace {

struct Frame {
  std::string function;
  std::string place;  // "path:line", perhaps with a remark after it.
};

// Nothing if the tool cannot make sense of the program.
std::vector<std::string> inspect(const HostContext& host, const Program& program,
                                 std::vector<std::string> arguments) {
  protocol::Job job{
      std::move(arguments), plain_environment(), {{"program", program.files.at(program_file)}}};
  job.limits.budget = {.cpu_seconds = 60, .wall_seconds = 300, .output_bytes = 64U << 20U};
  const sandbox::Outcome outcome = host.sandbox.run({job});
  if (outcome.ending.cause == protocol::Cause::killed ||
      outcome.ending.cause == protocol::Cause::wall_limit) {
    throw GraderError(fmt::format("{} failed: {}", job.arguments[0], excerpt(outcome.output, 3)));
  }
  return outcome.ending.succeeded() ? lines_of(outcome.output) : std::vector<std::string>{};
}

// For each address, the function that it is in and then those into which that was inlined.
std::map<std::uint64_t, std::vector<Frame>> frames_at(const HostContext& host,
                                                      const Program& program,
                                                      const std::set<std::uint64_t>& addresses) {
  constexpr std::size_t most_addresses = 20000;
  std::vector<std::string> arguments =
      split("addr2line --addresses --functions --inlines -e program");
  for (const std::uint64_t address : addresses) {
    if (arguments.size() < most_addresses) arguments.push_back(fmt::format("{:#x}", address));
  }
  std::map<std::uint64_t, std::vector<Frame>> frames;
  const std::vector<std::string> lines = inspect(host, program, std::move(arguments));
  std::uint64_t address = 0;
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    if (lines[i].starts_with("0x")) {
      std::from_chars(lines[i].data() + 2, lines[i].data() + lines[i].size(), address, 16);
    } else if (!lines[i].starts_with("addr2line: ")) {
      frames[address].push_back({lines[i], lines[i + 1]});
      ++i;
    }
  }
  return frames;
}

std::optional<SourceLine> student_line(const Program& program, const std::string& place) {
  const std::string marker = fmt::format("/{}/", protocol::work_folder_name);
  const std::size_t folder = place.find(marker);
  const std::size_t colon = place.rfind(':');
  if (folder == std::string::npos || colon == std::string::npos || colon < folder) {
    return std::nullopt;
  }
  const std::size_t start = folder + marker.size();
  SourceLine found{fs::path(place.substr(start, colon - start)).lexically_normal()};
  std::from_chars(place.data() + colon + 1, place.data() + place.size(), found.line);
  if (found.line <= 0 || found.file.starts_with(gpulab_folder) ||
      !program.files.contains(found.file)) {
    return std::nullopt;
  }
  return found;
}

}  // namespace

std::map<protocol::Stack, Lines> lines_of_stacks(const HostContext& host, const Program& program,
                                                 const std::vector<protocol::Stack>& stacks) {
  std::set<std::uint64_t> addresses;
  for (const protocol::Stack& stack : stacks) addresses.insert(stack.begin(), stack.end());
  auto frames = frames_at(host, program, addresses);

  std::map<protocol::Stack, Lines> result;
  for (const protocol::Stack& stack : stacks) {
    Lines lines;
    // The stub's caller is a host function named after the kernel, and placed at the kernel's line.
    bool inside_stub = false;
    for (const std::uint64_t address : stack) {
      for (const Frame& frame : frames[address]) {
        const bool is_stub = contains(frame.function, "__device_stub_");
        if (std::exchange(inside_stub, is_stub) || is_stub) continue;
        const auto line = student_line(program, frame.place);
        if (line && std::ranges::count(lines, *line) == 0) lines.push_back(*line);
      }
    }
    result[stack] = std::move(lines);
  }
  return result;
}

Lines lines_of_event(const HostContext& host, const Program& program,
                     const protocol::Event* event) {
  if (event == nullptr || event->site.stack.empty()) return {};
  return lines_of_stacks(host, program, {event->site.stack}).at(event->site.stack);
}

Lines lines_in_kernel(const Program& program, const std::vector<protocol::Line>& lines) {
  Lines own;
  for (const protocol::Line& line : lines) {
    if (const auto found = student_line(program, fmt::format("{}:{}", line.file, line.number))) {
      own.push_back(*found);
    }
  }
  return own;
}

std::vector<std::string> linked_symbols(const HostContext& host, const Program& program) {
  return inspect(host, program, split("nm --demangle --format=just-symbols program"));
}

}  // namespace gpulab::execution
