// Turns what the simulator counted into the time that the course's GPU might take.
//
// A kernel takes a little longer than the busiest of the GPU's parts needs for it, and a call as
// long as its kernels, launches, copies and allocations together. It does not replace a
// measurement, and a mark that rests on it is provisional.
#pragma once

#include "execution/timing.hpp"
#include "protocol/profile.hpp"

namespace gpulab::execution {

struct TimeEstimate {
  double seconds = 0;
  DeviceTime device;
};

// For a problem of `scale` times the work and `growth` times the data and threads.
TimeEstimate estimate_time(const course::GpuProfile& gpu, const protocol::Profile& profile,
                           double scale, double growth);

}  // namespace gpulab::execution
