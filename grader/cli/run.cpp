// gpulab run SOURCE... [-- ARGS]
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "cli/invocation.hpp"
#include "execution/standalone_program.hpp"
#include "report/json.hpp"
#include "report/words.hpp"
#include "stages/standalone_check.hpp"
#include "submission/names.hpp"
#include "submission/submission.hpp"
#include "submission/tokens.hpp"
#include "support/affinity.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

namespace {

// A C or C++ file can call CUDA too.
bool uses_cuda(const FileSet& files) {
  return std::ranges::any_of(files, [](const auto& file) {
    const auto is_cuda_header = [](const std::string& path) {
      return std::ranges::any_of(std::array{"cuda", "cublas", "cufft", "curand", "thrust/", "cub/"},
                                 [&](const char* start) { return path.starts_with(start); });
    };
    return submission::is_source(file.first) &&
           (std::ranges::any_of(submission::included_paths(file.second), is_cuda_header) ||
            submission::has_any_word(file.second, {"__global__"}));
  });
}

course::Backend backend_to_run(const Invocation& invocation, const course::Course& course,
                               const FileSet& files) {
  const std::optional<std::string> name = invocation.option("backend");
  course::Backend backend = name ? course.backend(*name)
                            : uses_cuda(files)
                                ? course.simulated_backend(std::nullopt)
                                : *submission::detect_backends(files, course.backends()).at(0);
  if (backend.needs_driver) {
    throw UsageError(fmt::format(
        "gpulab runs {} code only in a lab. `gpulab run` takes CUDA, OpenMP and OpenCL programs.",
        backend.title));
  }
  if (const auto wanted = invocation.option("arch")) {
    const std::optional<std::string> named = course::architecture_named(*wanted);
    if (!named || backend.architecture.empty())
      throw UsageError("--arch is for CUDA programs. Write it like --arch sm_80.");
    backend.architecture = *named;
  }
  return backend;
}

}  // namespace

Exit run(const Invocation& invocation) {
  const course::Course course = invocation.course();
  stages::StandaloneOptions options{
      .with_faults = invocation.option("faults").has_value(),
      .before_running = [&] { invocation.print({}); },
      .show_progress =
          [](const model::Message& message) { std::cerr << report::words(message) + "\n"; }};
  options.block_budget = invocation.count("budget").value_or(options.block_budget);

  if (const auto seconds = invocation.count("time-limit"))
    options.time_limit_seconds = static_cast<double>(*seconds);

  submission::StandaloneSources standalone =
      submission::gather_sources(invocation.arguments(), invocation.values_of("include"));
  standalone.target = invocation.option("target").value_or("");
  if (!standalone.target.empty() && standalone.build_file.empty())
    throw UsageError("--target needs a folder with a Makefile or a CMakeLists.txt.");
  const course::Backend backend = backend_to_run(invocation, course, standalone.files);
  std::optional<course::DeviceKind> device = invocation.grading_options().device;
  if (!device && backend.runs_on(course::DeviceKind::simulator))
    device = course::DeviceKind::simulator;
  const submission::WorkingFolder working_folder(invocation.passed_on(), standalone.files);
  const execution::HostContext host = invocation.scheduler(Code::own).host();
  const execution::Toolchain toolchain(host, backend, device, available_cores());
  host.progress("Building");
  const std::string flags = fmt::format("{}", fmt::join(invocation.values_of("flags"), " "));
  const execution::Builds builds = execution::build_all(
      host,
      invocation.option("quick") ? std::vector<execution::BuildType>{}
                                 : execution::builds_to_check(backend, standalone.files),
      [&](execution::BuildType build_type) {
        return execution::build_standalone(toolchain, standalone, build_type, flags);
      });
  const model::StandaloneCheck found =
      stages::check_standalone(toolchain, standalone, builds, working_folder, options);
  if (const auto file = invocation.option("json")) write_file(*file, report::to_json(found));
  invocation.print({});
  std::cerr << report::to_terminal(found, report::Style::for_descriptor(STDERR_FILENO));
  return found.is_clean() ? Exit::done : Exit::found_something;
}

}  // namespace gpulab::cli
