#include "trial/whole.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>

#include "protocol/channel.hpp"
#include "submission/submission.hpp"

namespace gpulab::trial {
namespace {

constexpr std::uint64_t whole_memory_bytes = std::uint64_t{16} << 30U;
constexpr std::uint64_t whole_disk_bytes = std::uint64_t{1} << 30U;

}  // namespace

Build build_whole(const Platform& platform, const submission::Loose& loose, Flavour flavour,
                  const std::string& flags) {
  Compilation compilation = compilation_of(platform, flavour, loose.files, loose.units);
  compilation.limit_seconds = 900;
  for (const std::string& folder : loose.include_folders) {
    compilation.arguments.push_back("-I./" + folder);
  }
  append(compilation.arguments, flags + " " + platform.backend().link_flags);
  for (const std::string& header : submission::included_names(loose.files)) {
    const auto library = platform.backend().libraries.find(header);
    if (library != platform.backend().libraries.end()) {
      append(compilation.arguments, library->second);
    }
  }
  return build_program(platform, flavour, loose.files, compilation);
}

Attempt run_whole(const Platform& platform, const Program& program, WholeRun run,
                  FileSet* written) {
  sandbox::Command command = instrumented_command(platform, program, run.plan, Timed::no);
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
  if (run.voice == Voice::passed_through) {
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      command.descriptors[standard] = standard;
    }
  }

  const auto start = std::chrono::steady_clock::now();
  sandbox::Outcome outcome = platform.workshop().sandbox.run(command);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (written != nullptr) {
    std::erase_if(outcome.files, [&](const auto& file) {
      const auto given = job.files.find(file.first);
      return given != job.files.end() && given->second == file.second;
    });
    *written = std::move(outcome.files);
  }
  return {.step = {outcome.ending, 0, taken.count(), run.budget},
          .record = {0, std::move(outcome.output), read_trace(trace.get(), 0)}};
}

}  // namespace gpulab::trial
