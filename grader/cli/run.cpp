// gpulab run PROGRAM.cu... [-- ARGS]
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "cli/invocation.hpp"
#include "execution/standalone_program.hpp"
#include "report/json.hpp"
#include "stages/standalone_check.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::cli {

Exit run(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const model::GradeOptions shared = invocation.grading_options();
  const course::Backend& backend = course.simulated_backend(shared.backend);
  stages::StandaloneOptions options{.with_faults = invocation.option("faults").has_value(),
                                    .before_running = [&] { invocation.print({}); }};
  options.block_budget = invocation.count("budget").value_or(options.block_budget);

  const submission::StandaloneSources standalone =
      submission::gather_sources(invocation.arguments(), invocation.values_of("include"));
  const submission::WorkingFolder working_folder(invocation.passed_on(), standalone.files);
  const execution::HostContext host = invocation.scheduler(Code::own).host();
  const execution::Toolchain toolchain(
      host, backend, shared.device.value_or(course::DeviceKind::simulator), available_cores());
  host.progress("Building");
  const std::string flags = fmt::format("{}", fmt::join(invocation.values_of("flags"), " "));
  const execution::Builds builds = execution::build_both(
      host, !invocation.option("quick"), [&](execution::BuildType build_type) {
        return execution::build_standalone(toolchain, standalone, build_type, flags);
      });
  const model::StandaloneCheck found =
      stages::check_standalone(toolchain, standalone.files, builds, working_folder, options);
  if (const auto file = invocation.option("json")) write_file(*file, report::to_json(found));
  invocation.print({});
  std::cerr << report::to_terminal(found, report::Style::for_descriptor(STDERR_FILENO));
  return found.is_clean() ? Exit::done : Exit::found_something;
}

}  // namespace gpulab::cli
