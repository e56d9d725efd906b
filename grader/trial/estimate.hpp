// Counts a program on the simulator, for the estimate of its time.
#pragma once

#include "trial/gpu_model.hpp"

namespace gpulab::trial {

// Of the course's own code on the timed case's public input; cached. Call these without the machine
// lock.
protocol::Profile count_own(const Rig& rig, const Program& program, const std::string& name);
Forecast forecast_reference(const Rig& rig, const std::string& name);

// The attempt to forecast from. As in timing, a buffer that is kept from an earlier call is free,
// so a program that allocates is called twice. Call it without the machine lock.
Attempt count_second_call(const Rig& rig, const Program& program, const course::Case& timed,
                          plugin::Seed seed);

}  // namespace gpulab::trial
