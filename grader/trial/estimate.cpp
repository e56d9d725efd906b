#include "trial/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/wire.hpp"
#include "sandbox/machine_lock.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::trial {
namespace {

// Round figures for an H100.
constexpr double multiprocessors = 132;
constexpr double cycles_per_second = 1.7e9;
constexpr double instructions_per_cycle = 3;  // On one multiprocessor, of a possible 4.
constexpr double warps_to_fill_one = 16;
constexpr double memory_bytes_per_second = 2.8e12;
constexpr double colliding_atomics_per_second = 1e9;
constexpr double bus_bytes_per_second = 54e9;
constexpr double launch_seconds = 2e-6;
constexpr double copy_seconds = 10e-6;
constexpr double allocation_seconds = 0.8e-3;  // With its release.
constexpr double call_seconds = 0.5e-3;

double kernel_seconds(const protocol::KernelProfile& kernel, double scale, double growth) {
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  const protocol::Counts& counts = kernel.counts;
  const double launches = std::max(real(kernel.launches), 1.0);
  // A grid of a few blocks is taken to stay so, however large the problem.
  const double widening = real(kernel.blocks) / launches > 4 ? growth : 1;
  const double busy =
      std::clamp(std::min(real(kernel.blocks), real(kernel.threads) / 32 / warps_to_fill_one) *
                     widening / launches,
                 1 / warps_to_fill_one, multiprocessors);
  const double cycles =
      std::max(real(counts.instructions) / instructions_per_cycle,
               real(counts.shared_requests + counts.bank_conflicts + counts.global_requests));
  return (launches * launch_seconds) +
         (scale * std::max({cycles / busy / cycles_per_second,
                            32 * real(counts.sectors) / memory_bytes_per_second,
                            real(counts.colliding_atomics) / colliding_atomics_per_second}));
}

}  // namespace

Forecast forecast(const protocol::Profile& profile, double scale, double growth) {
  Forecast made;
  for (const protocol::KernelProfile& kernel : profile.kernels) {
    made.device.kernel_seconds += kernel_seconds(kernel, scale, growth);
  }
  made.device.copy_seconds =
      (static_cast<double>(profile.copies) * copy_seconds) +
      (growth * static_cast<double>(profile.bytes_to_device + profile.bytes_to_host) /
       bus_bytes_per_second) +
      (growth * 2 * static_cast<double>(profile.bytes_within_device) / memory_bytes_per_second);
  made.seconds = call_seconds + (static_cast<double>(profile.allocations) * allocation_seconds) +
                 made.device.kernel_seconds + made.device.copy_seconds;
  return made;
}

Attempt count_second_call(const Rig& rig, const Program& program, const course::Case& timed,
                          plugin::Seed seed) {
  const sandbox::MachineLock lock(sandbox::Use::shared);
  Runner runner(rig, program,
                {.watch = protocol::Watch::nothing, .simulation = {.on = true, .counts = true}});
  Attempt first = runner.attempt(timed, seed);
  if (!first.passed() || first.record.profile().allocations == 0 || first.step.is_whole_run)
    return first;
  return runner.attempt(timed, plugin::Seed{static_cast<std::uint64_t>(seed) + 1});
}

Forecast forecast_reference(const Rig& rig, const std::string& name) {
  if (const auto* recorded = rig.ladder().record_of(name, course::DeviceKind::simulator)) {
    return {recorded->seconds, {recorded->kernel_seconds, recorded->copy_seconds}};
  }
  const course::TimedCase& timed =
      *rig.assignment().timed_on(rig.backend().name, course::DeviceKind::simulator);
  const Program program = rig.reference(name);
  const std::string key = protocol::encode(program.files) + timed.timed.shape.text() +
                          read_file(rig.workshop().kit.simulator());
  const FileSet kept = rig.workshop().cached(key, [&] {
    const Attempt attempt = count_second_call(rig, program, timed.timed, public_seed);
    if (!attempt.passed()) {
      throw GraderError(fmt::format("The {} rung fails {} on the simulator.\n{}", name,
                                    timed.timed.shape.text(), excerpt(attempt.record.output, 8)));
    }
    return FileSet{{"profile", protocol::encode(attempt.record.profile())}};
  });
  return forecast(
      protocol::decode<protocol::Profile>(kept.at("profile")).value_or(protocol::Profile{}),
      timed.scale, timed.growth);
}

}  // namespace gpulab::trial
