// Estimates a time on the course's GPU from what the simulator counted.
//
// A kernel takes a little longer than the busiest part of the GPU needs for it. A call takes the
// sum of its kernels, launches, copies and allocations. An estimate does not replace a measurement,
// so a mark that rests on it is provisional.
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
};

// For a problem of `scale` times the work and `growth` times the data and threads.
TimeEstimate estimate_time(const course::GpuProfile& gpu, const protocol::Profile& profile,
                           double scale, double growth);

}  // namespace gpulab::execution
