#include "execution/counting.hpp"

#include <fmt/format.h>

#include "execution/extrapolation.hpp"
#include "protocol/wire.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::execution {
namespace {

Enlargement enlargement_in(const LabBuilder& builder) {
  const course::Case* real =
      builder.assignment().timed_case(builder.backend().name, course::DeviceKind::gpu);
  return enlargement_of(simulated_case(builder), real != nullptr ? &real->shape : nullptr);
}

}  // namespace

const course::TimedCase& simulated_case(const LabBuilder& builder) {
  return *builder.assignment().timed_on(builder.backend().name, course::DeviceKind::simulator);
}

CaseRun count_second_call(const LabBuilder& builder, const Program& program,
                          const course::Case& timed, plugin::Seed seed) {
  Runner runner(builder, program,
                {.watch = protocol::Watch::nothing,
                 .simulation = {.on = true, .counts = true, .demand = true}});
  CaseRun first = runner.attempt(timed, seed);
  if (!first.passed() || !first.log.profile().keeps_memory || first.step.is_whole_run) return first;
  return runner.attempt(timed, plugin::Seed{static_cast<std::uint64_t>(seed) + 1});
}

std::optional<protocol::Profile> count_at_half(const LabBuilder& builder, const Program& program,
                                               course::Case timed) {
  const std::optional<course::Shape> half = enlargement_in(builder).half;
  if (!half) return std::nullopt;
  timed.shape = *half;
  try {
    const CaseRun run = count_second_call(builder, program, timed, public_seed);
    return run.passed() ? std::optional(run.log.profile()) : std::nullopt;
  } catch (const UsageError&) {
    return std::nullopt;  // The lab never promised to take this shape.
  }
}

protocol::Profile on_real_case(const LabBuilder& builder, const protocol::Profile& counted,
                               const std::optional<protocol::Profile>& at_half) {
  return extrapolate(counted, at_half, enlargement_in(builder));
}

protocol::Profile count_course_code(const LabBuilder& builder, const Program& program,
                                    const std::string& name) {
  const course::Case& timed = simulated_case(builder).timed;
  const std::string key = protocol::encode(program.files) + timed.shape.text() +
                          enlargement_in(builder).half.value_or(course::Shape()).text() +
                          read_file(builder.host().installation.simulator());
  const FileSet kept = builder.host().cached(key, [&] {
    const CaseRun attempt = count_second_call(builder, program, timed, public_seed);
    if (!attempt.passed()) {
      throw GraderError(fmt::format("The {} reference fails {} on the simulator.\n{}", name,
                                    timed.shape.text(), excerpt(attempt.log.output, 8)));
    }
    FileSet profiles{{"profile", protocol::encode(attempt.log.profile())}};
    if (const auto half = count_at_half(builder, program, timed))
      profiles["half"] = protocol::encode(*half);
    return profiles;
  });
  return on_real_case(
      builder,
      protocol::decode<protocol::Profile>(kept.at("profile")).value_or(protocol::Profile{}),
      protocol::decode<protocol::Profile>(value_in(kept, "half")));
}

TimeEstimate estimate_timed_case(const LabBuilder& builder, const protocol::Profile& counts) {
  TimeEstimate estimate = estimate_time(builder.backend().simulated, counts);
  if (!builder.times_kernels(simulated_case(builder).timed)) return estimate;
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
