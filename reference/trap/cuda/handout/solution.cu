// The particle trap with CUDA, version 2: tiles in shared memory, and one fast root.
//
// Before: four loads from global memory, a root and a division for each pair.
// Changes: a block loads a tile of sources together, as float4, so a pair costs one load from
//   shared memory, which the whole warp shares. And rsqrtf does the work of the root and the
//   division.
// Launch: a 1-D grid with a thread for each particle. Spare threads stay, to help load the tiles.
// Barriers: the first keeps a tile from being read before it is loaded; the second keeps the next
//   from overwriting it while it is still being read.
// Remaining cost: every pair is worked out twice, once for each of its particles.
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
  __shared__ float4 tile[block_threads];
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  const Particle target = at[min(i, n - 1)];
  const float softening_squared = params.softening * params.softening;
  lab::Vector field{};
  for (unsigned first = 0; first < n; first += block_threads) {
    // A particle starts with its position and its charge.
    const unsigned j = first + threadIdx.x;
    if (j < n) tile[threadIdx.x] = *reinterpret_cast<const float4*>(&at[j]);
    __syncthreads();
    const unsigned count = min(block_threads, n - first);
#pragma unroll 16
    for (unsigned k = 0; k < count; ++k) {
      const float4 source = tile[k];
      const float dx = target.x - source.x;
      const float dy = target.y - source.y;
      const float dz = target.z - source.z;
      const float inverse = rsqrtf(softening_squared + (dx * dx) + (dy * dy) + (dz * dz));
      const float weight = source.w * inverse * inverse * inverse;
      field = {field.x + (weight * dx), field.y + (weight * dy), field.z + (weight * dz)};
    }
    __syncthreads();
  }
  if (i < n) to[i] = moved(from[i], target, field, dt, params);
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
