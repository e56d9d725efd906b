#include "execution/counting.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::execution {

CaseRun count_second_call(const LabBuilder& builder, const Program& program,
                          const course::Case& timed, plugin::Seed seed) {
  Runner runner(builder, program,
                {.watch = protocol::Watch::nothing,
                 .simulation = {.on = true, .counts = true, .demand = true}});
  CaseRun first = runner.attempt(timed, seed);
  if (!first.passed() || first.log.profile().allocations == 0 || first.step.is_whole_run)
    return first;
  return runner.attempt(timed, plugin::Seed{static_cast<std::uint64_t>(seed) + 1});
}

protocol::Profile count_course_code(const LabBuilder& builder, const Program& program,
                                    const std::string& name) {
  const course::Case& timed =
      *builder.assignment().timed_case(builder.backend().name, course::DeviceKind::simulator);
  const std::string key = protocol::encode(program.files) + timed.shape.text() +
                          read_file(builder.host().installation.simulator());
  const FileSet kept = builder.host().cached(key, [&] {
    const CaseRun attempt = count_second_call(builder, program, timed, public_seed);
    if (!attempt.passed()) {
      throw GraderError(fmt::format("The {} reference fails {} on the simulator.\n{}", name,
                                    timed.shape.text(), excerpt(attempt.log.output, 8)));
    }
    return FileSet{{"profile", protocol::encode(attempt.log.profile())}};
  });
  return protocol::decode<protocol::Profile>(kept.at("profile")).value_or(protocol::Profile{});
}

TimeEstimate estimate_timed_case(const LabBuilder& builder, const protocol::Profile& counted) {
  const course::TimedCase& timed =
      *builder.assignment().timed_on(builder.backend().name, course::DeviceKind::simulator);
  TimeEstimate estimate =
      estimate_time(builder.backend().simulated, counted, timed.scale, timed.growth);
  if (!builder.times_kernels(timed.timed)) return estimate;
  return {.seconds = std::max(estimate.device.kernel_seconds, 1e-9),
          .device = estimate.device,
          .seconds_by_kernel = estimate.seconds_by_kernel};
}

TimeEstimate estimate_reference(const LabBuilder& builder, const std::string& name) {
  const course::Role role = from_name<course::Role>(name).value_or(course::Role::other_rung);
  if (const auto* recorded =
          builder.reference_set().record_of(role, course::DeviceKind::simulator)) {
    return {recorded->seconds, {recorded->kernel_seconds, recorded->copy_seconds}};
  }

  return estimate_timed_case(builder, count_course_code(builder, builder.reference(name), name));
}

}  // namespace gpulab::execution
