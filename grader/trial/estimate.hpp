// Turns what the simulator counted into the time that the course's GPU might take.
//
// A kernel takes as long as the busiest of the GPU's parts needs for it, and a call as long as its
// kernels, launches, copies and allocations together. Caches and overlap are not modelled. It ranks
// solutions; it does not replace a measurement, and a mark that rests on it is provisional.
#pragma once

#include "protocol/profile.hpp"
#include "trial/timing.hpp"

namespace gpulab::trial {

struct Forecast {
  double seconds = 0;
  DeviceTime device;
};

// For a problem of `scale` times the work and `growth` times the data and threads, on which there
// are as many launches and copies.
Forecast forecast(const course::GpuProfile& gpu, const protocol::Profile& profile, double scale,
                  double growth);

// Of the course's own code on the timed case's public input; cached. Call these without the machine
// lock.
protocol::Profile count_own(const Rig& rig, const Program& program, const std::string& name);
Forecast forecast_reference(const Rig& rig, const std::string& name);

// The attempt to forecast from. As in timing, a buffer that is kept from an earlier call is free,
// so a program that allocates is called twice. Call it without the machine lock.
Attempt count_second_call(const Rig& rig, const Program& program, const course::Case& timed,
                          plugin::Seed seed);

}  // namespace gpulab::trial
