// gpulab run PROGRAM.cu... [-- ARGS]
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "cli/invocation.hpp"
#include "report/json.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "trial/whole.hpp"

namespace gpulab::cli {

Exit run(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const grading::Options shared = invocation.grading_options();
  const course::Backend& backend = course.backend(shared.backend.value_or("cuda"));
  if (!backend.runs_on(course::DeviceKind::simulator)) {
    throw UsageError("`gpulab run` is for CUDA programs, not " + backend.title + " ones.");
  }
  grading::AuditOptions options{.with_faults = invocation.option("faults").has_value(),
                                .before_running = [&] { invocation.print({}); }};
  options.block_budget = invocation.count("budget").value_or(options.block_budget);

  const submission::Loose loose =
      submission::gather_sources(invocation.arguments(), invocation.values_of("include"));
  const submission::Surroundings surroundings(invocation.passed_on(), loose.files);
  const trial::Workshop workshop = invocation.workshop(Code::own);
  const trial::Platform platform(
      workshop, backend, shared.device.value_or(course::DeviceKind::simulator), available_cores());
  workshop.progress("Building");
  const std::string flags = fmt::format("{}", fmt::join(invocation.values_of("flags"), " "));
  const trial::Builds builds = trial::build_both(
      workshop, !invocation.option("quick"),
      [&](trial::Flavour flavour) { return trial::build_whole(platform, loose, flavour, flags); });
  const grading::Audit audit = grading::audit(platform, loose.files, builds, surroundings, options);
  if (const auto file = invocation.option("json")) write_file(*file, report::to_json(audit));
  invocation.print({});
  std::cerr << report::to_terminal(audit, report::Style::for_descriptor(STDERR_FILENO));
  return audit.is_clean() ? Exit::done : Exit::found_something;
}

}  // namespace gpulab::cli
