#include "execution/standalone_program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <thread>

#include "execution/makefile.hpp"
#include "protocol/channel.hpp"
#include "submission/submission.hpp"

namespace gpulab::execution {
namespace {

constexpr std::uint64_t whole_memory_bytes = std::uint64_t{16} << 30U;
constexpr std::uint64_t whole_disk_bytes = std::uint64_t{1} << 30U;

Compilation compilation_of_units(const Toolchain& toolchain,
                                 const submission::StandaloneSources& standalone,
                                 BuildType build_type, const std::string& flags) {
  const course::Backend& backend = toolchain.backend();
  Compilation compilation =
      compilation_of(toolchain, build_type, standalone.files, standalone.units);
  // g++ would compile C as C++. nvcc tells the two apart.
  for (const std::string& argument : std::exchange(compilation.arguments, {})) {
    const bool is_c = argument.ends_with(".c") && !backend.make.c_compiler.empty();
    if (is_c) append(compilation.arguments, "-x c");
    compilation.arguments.push_back(argument);
    if (is_c) append(compilation.arguments, "-x none");
  }
  for (const std::string& folder : standalone.include_folders)
    compilation.arguments.push_back("-I./" + folder);
  append(compilation.arguments, flags + " " + backend.link_flags);
  for (const std::string& header : submission::included_names(standalone.files)) {
    const auto library = backend.libraries.find(header);
    if (library != backend.libraries.end()) append(compilation.arguments, library->second);
  }
  return compilation;
}

// Passes on the simulator's reports of its progress, for as long as it lives.
std::jthread follow_progress(int trace, const StandaloneRun& run) {
  return std::jthread([trace, &run](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::size_t seen = 0;
    while (!std::condition_variable_any().wait_for(lock, stop, std::chrono::seconds(1),
                                                   [&] { return stop.stop_requested(); })) {
      const protocol::Trace events = read_trace(trace, 0);
      for (; seen < events.size(); ++seen) {
        if (events[seen].kind == protocol::EventKind::progress) run.show_progress(events[seen]);
      }
    }
  });
}

}  // namespace

Build build_standalone(const Toolchain& toolchain, const submission::StandaloneSources& standalone,
                       BuildType build_type, const std::string& flags) {
  Compilation compilation =
      standalone.build_file.empty()
          ? compilation_of_units(toolchain, standalone, build_type, flags)
          : project_compilation(toolchain, build_type, standalone.files, standalone.build_file,
                                standalone.target, flags, toolchain.backend().link_flags);
  compilation.limit_seconds = 900;
  return build_program(toolchain, build_type, standalone.files, compilation);
}

CaseRun run_standalone(const Toolchain& toolchain, const Program& program, StandaloneRun run,
                       FileSet* written) {
  run.plan.simulation.shows_progress = run.show_progress != nullptr;
  sandbox::Command command = instrumented_command(toolchain, program, run.plan, Timed::no);
  protocol::Job& job = command.job;
  job.files.merge(run.data);
  job.arguments.insert(job.arguments.end(), run.arguments.begin(), run.arguments.end());
  job.limits.budget = run.budget;
  job.limits.memory_bytes = whole_memory_bytes;
  job.limits.disk_bytes = whole_disk_bytes;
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

  const std::jthread follower =
      run.show_progress ? follow_progress(trace.get(), run) : std::jthread();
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
