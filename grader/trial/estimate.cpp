#include "trial/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/wire.hpp"
#include "sandbox/machine_lock.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::trial {
namespace {

double kernel_seconds(const course::GpuProfile& gpu, const protocol::KernelProfile& kernel,
                      double scale, double growth) {
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  const protocol::Counts& counts = kernel.counts;
  const double launches = std::max(real(kernel.launches), 1.0);
  // A grid of a few blocks is taken to stay so, however large the problem.
  const double widening = real(kernel.blocks) / launches > 4 ? growth : 1;
  const double busy =
      std::clamp(std::min(real(kernel.blocks), real(kernel.threads) / 32 / gpu.warps_to_fill_one) *
                     widening / launches,
                 1 / gpu.warps_to_fill_one, gpu.multiprocessors);
  const double when_all_are_busy =
      std::max(real(counts.instructions) / gpu.instructions_per_second,
               real(counts.shared_requests + counts.bank_conflicts + counts.global_requests) /
                   gpu.requests_per_second);
  return (launches * gpu.launch_seconds) +
         (scale * std::max({when_all_are_busy * gpu.multiprocessors / busy,
                            32 * real(counts.sectors) / gpu.memory_bytes_per_second,
                            real(counts.colliding_atomics) / gpu.colliding_atomics_per_second}));
}

}  // namespace

Forecast forecast(const course::GpuProfile& gpu, const protocol::Profile& profile, double scale,
                  double growth) {
  Forecast made;
  for (const protocol::KernelProfile& kernel : profile.kernels) {
    made.device.kernel_seconds += kernel_seconds(gpu, kernel, scale, growth);
  }
  made.device.copy_seconds =
      (static_cast<double>(profile.copies) * gpu.copy_seconds) +
      (growth * static_cast<double>(profile.bytes_to_device + profile.bytes_to_host) /
       gpu.bus_bytes_per_second) +
      (growth * 2 * static_cast<double>(profile.bytes_within_device) / gpu.memory_bytes_per_second);
  made.seconds = gpu.call_seconds +
                 (static_cast<double>(profile.allocations) * gpu.allocation_seconds) +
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
