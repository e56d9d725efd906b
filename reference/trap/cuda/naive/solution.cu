// The particle trap with CUDA, version 1: a thread for each particle.
//
// Before: one core summed every pair.
// Change: each thread sums the pushes on its own particle. The state stays on the device from the
//   first step to the last.
// Launch: a 1-D grid with a thread for each particle; the last block may have spare threads.
// Barrier: the end of each launch. A stage writes to another array than the one that it sums over.
// Remaining cost: a correctly rounded root and division for each pair, some twenty instructions;
//   and four loads from global memory.
#include <iostream>

#include "device.cuh"
#include "trap.hpp"

namespace {

constexpr unsigned block_threads = 256;

// `from`, moved on for the time dt at the rates of `at`, on which the others exert `field`.
__device__ Particle moved(const Particle& from, const Particle& at, lab::Vector field, float dt,
                          const TrapParams& params) {
  const lab::Vector turn =
      lab::cross({at.vx, at.vy, at.vz}, lab::magnetic_field({at.x, at.y, at.z}, params));
  const float kick = dt * at.charge;
  return {from.x + (dt * at.vx),
          from.y + (dt * at.vy),
          from.z + (dt * at.vz),
          from.charge,
          from.vx + (kick * ((params.coulomb * field.x) + turn.x)),
          from.vy + (kick * ((params.coulomb * field.y) + turn.y)),
          from.vz + (kick * ((params.coulomb * field.z) + turn.z)),
          0};
}

// to = from + dt F(at)
__global__ void advance(const Particle* from, const Particle* at, Particle* to, unsigned n,
                        float dt, TrapParams params) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  const Particle target = at[i];
  lab::Vector field{};
  for (unsigned j = 0; j < n; ++j) {
    const float dx = target.x - at[j].x;
    const float dy = target.y - at[j].y;
    const float dz = target.z - at[j].z;
    const float squared = (dx * dx) + (dy * dy) + (dz * dz) + (params.softening * params.softening);
    const float weight = at[j].charge / (squared * sqrtf(squared));
    field = {field.x + (weight * dx), field.y + (weight * dy), field.z + (weight * dz)};
  }
  to[i] = moved(from[i], target, field, dt, params);
}

// The contract's functions take no context, so what lasts between calls has to live here.
DeviceArray<Particle> states;

}  // namespace

int setup() try {
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "looking for a GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { states = {}; }

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) try {
  if (n == 0) return 0;
  Particle* now = states.reserve(2 * std::size_t{n});
  Particle* other = now + n;
  copy_array(now, input, n);
  const unsigned blocks = (n + block_threads - 1) / block_threads;
  for (unsigned step = 0; step < params.steps; ++step) {
    if (params.method == Method::euler) {
      advance<<<blocks, block_threads>>>(now, now, other, n, params.dt, params);
      std::swap(now, other);
    } else {
      advance<<<blocks, block_threads>>>(now, now, other, n, params.dt / 2, params);
      // In place, since the threads read one another's particles only from the midpoint's array.
      advance<<<blocks, block_threads>>>(now, other, now, n, params.dt, params);
    }
  }
  check(cudaGetLastError(), "launching a step");
  copy_array(output, now, n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
