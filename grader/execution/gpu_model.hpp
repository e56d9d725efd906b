// Estimates a time on the course's GPU from what the simulator counted.
//
// A kernel takes a little longer than the busiest part of the GPU needs for it. A call takes the
// sum of its kernels, launches, copies, allocations, waits and host code. An estimate does not
// replace a measurement, so a mark that rests on it is provisional.
#pragma once

#include "execution/timing.hpp"
#include "protocol/profile.hpp"

namespace gpulab::execution {

struct TimeEstimate {
  double seconds = 0;
  DeviceTime device;

  // Parts of `seconds`, for advice on where the time goes.
  std::vector<double> seconds_by_kernel;  // In the order of the profile's kernels.
  double launch_overhead_seconds = 0;
  double copy_overhead_seconds = 0;  // The fixed cost of each copy, whatever its size.
  double allocation_seconds = 0;
  double host_seconds = 0;
};

TimeEstimate estimate_time(const course::GpuProfile& gpu, const protocol::Profile& profile);

// What a program may do that the model describes only roughly.
enum class RoughPart : std::uint8_t { host_code, managed_memory, overlap };
constexpr auto names_of(RoughPart /*tag*/) {
  return std::array{"host-code", "managed-memory", "overlap"};
}
std::vector<RoughPart> rough_parts_of(const protocol::Profile& profile,
                                      const TimeEstimate& estimate);

}  // namespace gpulab::execution
