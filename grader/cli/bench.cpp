// gpulab bench [ID...]
#include <fmt/format.h>

#include <deque>

#include "authoring/bench_page.hpp"
#include "authoring/json.hpp"
#include "authoring/tables.hpp"
#include "cli/invocation.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

// Every real device that the back end finds, so that OpenCL meets OpenMP on the CPU too. If there
// is none, whatever it falls back on.
std::vector<std::optional<course::DeviceKind>> devices_to_time(const execution::HostContext& host,
                                                               const course::Backend& backend) {
  std::vector<std::optional<course::DeviceKind>> kinds;
  for (const course::Backend::Device& device : backend.devices) {
    if (traits_of(device.kind).has_clock &&
        execution::Toolchain(host, backend, device.kind, 1).has_device()) {
      kinds.emplace_back(device.kind);
    }
  }
  if (kinds.empty()) kinds.emplace_back();
  return kinds;
}

std::deque<execution::LabBuilder> builders_to_time(const Invocation& invocation,
                                                   const execution::HostContext& host,
                                                   const course::Assignment& assignment,
                                                   const course::Backend& backend) try {
  const std::optional<course::DeviceKind> wanted = invocation.grading_options().device;
  std::deque<execution::LabBuilder> builders;
  for (const auto kind : wanted ? std::vector{wanted} : devices_to_time(host, backend)) {
    (void)builders.emplace_back(host, assignment, backend, kind).toolchain().device();
  }
  return builders;
} catch (const GraderError& error) {
  invocation.print(
      fmt::format("{}, {}: skipped. {}\n\n", assignment.id, backend.name, error.what()));
  return {};
}

}  // namespace

Exit bench(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const model::GradeOptions options = invocation.grading_options();
  const execution::HostContext host = invocation.scheduler(Code::own).host();

  std::vector<authoring::Benchmark> benchmarks;
  for (const course::Assignment& assignment : invocation.assignments(course)) {
    const std::size_t first = benchmarks.size();
    execution::LabBuilders builders(host, course, assignment);
    for (const course::Backend* backend :
         course.backends_for(assignment, options.backend, options.device)) {
      for (const execution::LabBuilder& builder :
           builders_to_time(invocation, host, assignment, *backend)) {
        invocation.print(authoring::to_terminal(
            benchmarks.emplace_back(authoring::run_whole_benchmark(builder)), invocation.style()));
        authoring::add_sweeps(builders, builder, benchmarks.back());
        if (invocation.option("html"))
          authoring::add_comparison(course, builder, benchmarks.back());
      }
    }
    const auto own = std::span(benchmarks).subspan(first);
    invocation.print(authoring::sizes_to_terminal(own, invocation.style()) +
                     authoring::scaling_to_terminal(own, invocation.style()));
  }
  if (benchmarks.empty()) throw GraderError("Nothing could be timed on this machine.");
  if (const auto file = invocation.option("json"))
    write_file(*file, authoring::to_json(benchmarks));
  if (const auto file = invocation.option("html"))
    write_file(*file, authoring::to_html(benchmarks));
  return Exit::done;
}

}  // namespace gpulab::cli
