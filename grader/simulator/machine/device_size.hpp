// How large the simulated device is.
#pragma once

#include "simulator/machine/machine.hpp"

namespace gpulab::machine {

// Programs often size a grid by the number of multiprocessors. A run for the estimate of speed has
// as many as a data-centre GPU, or such a grid would seem to leave most of that GPU idle.
inline U32 multiprocessors_in(const protocol::Simulation& settings) {
  constexpr U32 in_large_gpu = 132;
  return settings.demand ? in_large_gpu : multiprocessors;
}

}  // namespace gpulab::machine
