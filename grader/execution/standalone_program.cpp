#include "execution/standalone_program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>

#include "protocol/channel.hpp"
#include "submission/submission.hpp"

namespace gpulab::execution {
namespace {

constexpr std::uint64_t whole_memory_bytes = std::uint64_t{16} << 30U;
constexpr std::uint64_t whole_disk_bytes = std::uint64_t{1} << 30U;

}  // namespace

Build build_standalone(const Toolchain& toolchain, const submission::StandaloneSources& standalone,
                       BuildType build_type, const std::string& flags) {
  Compilation compilation =
      compilation_of(toolchain, build_type, standalone.files, standalone.units);
  compilation.limit_seconds = 900;
  for (const std::string& folder : standalone.include_folders) {
    compilation.arguments.push_back("-I./" + folder);
  }
  append(compilation.arguments, flags + " " + toolchain.backend().link_flags);
  for (const std::string& header : submission::included_names(standalone.files)) {
    const auto library = toolchain.backend().libraries.find(header);
    if (library != toolchain.backend().libraries.end()) {
      append(compilation.arguments, library->second);
    }
  }
  return build_program(toolchain, build_type, standalone.files, compilation);
}

CaseRun run_standalone(const Toolchain& toolchain, const Program& program, StandaloneRun run,
                       FileSet* written) {
  sandbox::Command command = instrumented_command(toolchain, program, run.plan, Timed::no);
  protocol::Job& job = command.job;
  job.files.merge(run.data);
  job.arguments.insert(job.arguments.end(), run.arguments.begin(), run.arguments.end());
  job.limits = {run.budget, whole_memory_bytes, whole_disk_bytes};
  if (written != nullptr) job.collect = {""};

  const Descriptor plan = memory_file(protocol::encode(run.plan));
  const Descriptor trace = memory_log();
  command.descriptors = {{protocol::plan_descriptor, plan.get()},
                         {protocol::trace_descriptor, trace.get()}};
  // Input from a file can be given to every run.
  const Descriptor input(fs::is_regular_file("/proc/self/fd/0")
                             ? ::open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC)
                             : -1);
  if (input.get() >= 0) command.descriptors[STDIN_FILENO] = input.get();
  if (run.output_mode == OutputMode::passed_through) {
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      command.descriptors[standard] = standard;
    }
  }

  const auto start = std::chrono::steady_clock::now();
  sandbox::Outcome outcome = toolchain.host().sandbox.run(command);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (written != nullptr) {
    std::erase_if(outcome.files, [&](const auto& file) {
      const auto given = job.files.find(file.first);
      return given != job.files.end() && given->second == file.second;
    });
    *written = std::move(outcome.files);
  }
  return {.step = {outcome.ending, 0, taken.count(), run.budget},
          .log = {0, std::move(outcome.output), read_trace(trace.get(), 0)}};
}

}  // namespace gpulab::execution
