#include "trial/estimate.hpp"

#include <fmt/format.h>

#include "protocol/wire.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::trial {

Attempt count_second_call(const Rig& rig, const Program& program, const course::Case& timed,
                          plugin::Seed seed) {
  const auto lock = rig.workshop().lock_machine(sandbox::Use::shared);
  Runner runner(rig, program,
                {.watch = protocol::Watch::nothing,
                 .simulation = {.on = true, .counts = true, .strain = true}});
  Attempt first = runner.attempt(timed, seed);
  if (!first.passed() || first.record.profile().allocations == 0 || first.step.is_whole_run)
    return first;
  return runner.attempt(timed, plugin::Seed{static_cast<std::uint64_t>(seed) + 1});
}

protocol::Profile count_own(const Rig& rig, const Program& program, const std::string& name) {
  const course::Case& timed =
      *rig.assignment().timed_case(rig.backend().name, course::DeviceKind::simulator);
  const std::string key = protocol::encode(program.files) + timed.shape.text() +
                          read_file(rig.workshop().kit.simulator());
  const FileSet kept = rig.workshop().cached(key, [&] {
    const Attempt attempt = count_second_call(rig, program, timed, public_seed);
    if (!attempt.passed()) {
      throw GraderError(fmt::format("The {} reference fails {} on the simulator.\n{}", name,
                                    timed.shape.text(), excerpt(attempt.record.output, 8)));
    }
    return FileSet{{"profile", protocol::encode(attempt.record.profile())}};
  });
  return protocol::decode<protocol::Profile>(kept.at("profile")).value_or(protocol::Profile{});
}

Forecast forecast_reference(const Rig& rig, const std::string& name) {
  if (const auto* recorded = rig.ladder().record_of(name, course::DeviceKind::simulator)) {
    return {recorded->seconds, {recorded->kernel_seconds, recorded->copy_seconds}};
  }
  const course::TimedCase& timed =
      *rig.assignment().timed_on(rig.backend().name, course::DeviceKind::simulator);
  return forecast(rig.backend().simulated, count_own(rig, rig.reference(name), name), timed.scale,
                  timed.growth);
}

}  // namespace gpulab::trial
