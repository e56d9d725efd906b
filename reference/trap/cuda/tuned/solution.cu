// The particle trap with CUDA, version 3: each pair once.
//
// Before: every pair was worked out twice, in some 17 instructions each time.
// Changes: a pair's distance serves both of its particles, which takes 17 instructions for the two.
//   A warp holds one tile of particles in registers, eight for each lane, and another tile passes
//   by. The passing particle's sum goes round the warp with it, by shuffles, so only a whole tile's
//   sums are added to global memory. The order of those additions varies, and so do the last bits.
// Launch: a warp for each pair of tiles, and then a thread for each particle.
// Barriers: none between warps. The two __syncwarp keep a warp's sources from being read before
//   they are loaded, and from being overwritten while they are read.
// Remaining cost: the arithmetic itself.
#include <iostream>

#include "device.cuh"
#include "trap.hpp"

namespace {

constexpr unsigned warp_threads = 32;
constexpr unsigned block_warps = 4;
constexpr unsigned block_threads = block_warps * warp_threads;
constexpr unsigned lane_targets = 8;
constexpr unsigned tile_particles = lane_targets * warp_threads;
constexpr unsigned all_lanes = ~0U;

// rsqrtf, without the three instructions that allow for a subnormal argument.
__device__ float inverse_root(float value) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

// A particle starts with its position and its charge. Past the end there is no charge.
__device__ float4 load(const Particle* particles, unsigned i, unsigned n) {
  return i < n ? *reinterpret_cast<const float4*>(&particles[i]) : float4{};
}

__device__ void add_to(lab::Vector& sum, lab::Vector more) {
  atomicAdd(&sum.x, more.x);
  atomicAdd(&sum.y, more.y);
  atomicAdd(&sum.z, more.z);
}

__device__ void interact(float4 a, float4 b, float softening_squared, lab::Vector& on_a,
                         lab::Vector& on_b) {
  const float dx = a.x - b.x;
  const float dy = a.y - b.y;
  const float dz = a.z - b.z;
  const float inverse = inverse_root(softening_squared + (dx * dx) + (dy * dy) + (dz * dz));
  const float cube = inverse * inverse * inverse;
  const float from_b = b.w * cube;
  const float from_a = a.w * cube;
  on_a = {on_a.x + (from_b * dx), on_a.y + (from_b * dy), on_a.z + (from_b * dz)};
  on_b = {on_b.x - (from_a * dx), on_b.y - (from_a * dy), on_b.z - (from_a * dz)};
}

// With the tiles in a ring, each meets those up to half way round: blockIdx.y says how far.
__global__ void __launch_bounds__(block_threads)
    sum_fields(const Particle* particles, unsigned n, unsigned tiles, float softening_squared,
               lab::Vector* fields) {
  const unsigned warp = threadIdx.x / warp_threads;
  const unsigned lane = threadIdx.x % warp_threads;
  const unsigned own_tile = (blockIdx.x * block_warps) + warp;
  if (own_tile >= tiles) return;
  const unsigned first_target = (own_tile * tile_particles) + lane;
  const unsigned first_source = (own_tile + blockIdx.y) % tiles * tile_particles;
  // A tile and itself, or the one just opposite, meet from both sides anyway.
  const bool both_ways = blockIdx.y != 0 && 2 * blockIdx.y != tiles;

  float4 targets[lane_targets];
  lab::Vector on_targets[lane_targets]{};
#pragma unroll
  for (unsigned k = 0; k < lane_targets; ++k) {
    targets[k] = load(particles, first_target + (k * warp_threads), n);
  }

  // Twice over, so that going round needs no remainder.
  __shared__ float4 rings[block_warps][2 * warp_threads];
  float4* ring = rings[warp] + lane;
  for (unsigned first = first_source; first < min(first_source + tile_particles, n);
       first += warp_threads) {
    ring[0] = ring[warp_threads] = load(particles, first + lane, n);
    __syncwarp();
    lab::Vector on_source{};
#pragma unroll 4
    for (unsigned turn = 0; turn < warp_threads; ++turn) {
      const float4 source = ring[turn];
#pragma unroll
      for (unsigned k = 0; k < lane_targets; ++k) {
        interact(targets[k], source, softening_squared, on_targets[k], on_source);
      }
      // The next source is the one that the next lane has just had. After 32 turns each sum is
      // home.
      on_source = {__shfl_sync(all_lanes, on_source.x, lane + 1),
                   __shfl_sync(all_lanes, on_source.y, lane + 1),
                   __shfl_sync(all_lanes, on_source.z, lane + 1)};
    }
    if (both_ways && first + lane < n) add_to(fields[first + lane], on_source);
    __syncwarp();
  }
#pragma unroll
  for (unsigned k = 0; k < lane_targets; ++k) {
    const unsigned i = first_target + (k * warp_threads);
    if (i < n) add_to(fields[i], on_targets[k]);
  }
}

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

// It leaves the fields cleared for the next stage.
__global__ void move_all(const Particle* from, const Particle* at, Particle* to,
                         lab::Vector* fields, unsigned n, float dt, TrapParams params) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  to[i] = moved(from[i], at[i], fields[i], dt, params);
  fields[i] = {};
}

// to = from + dt F(at). The forces are all known before anything moves, so any two may be one
// array.
void advance(const Particle* from, const Particle* at, Particle* to, lab::Vector* fields,
             unsigned n, float dt, TrapParams params) {
  const unsigned tiles = (n + tile_particles - 1) / tile_particles;
  const dim3 meetings((tiles + block_warps - 1) / block_warps, (tiles / 2) + 1);
  sum_fields<<<meetings, block_threads>>>(at, n, tiles, params.softening * params.softening,
                                          fields);
  move_all<<<(n + block_threads - 1) / block_threads, block_threads>>>(from, at, to, fields, n, dt,
                                                                       params);
}

// The contract's functions take no context, so what lasts between calls has to live here.
DeviceArray<Particle> states;
DeviceArray<lab::Vector> field_memory;

}  // namespace

int setup() try {
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "looking for a GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() {
  states = {};
  field_memory = {};
}

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) try {
  if (n == 0) return 0;
  Particle* now = states.reserve(2 * std::size_t{n});
  Particle* at = params.method == Method::euler ? now : now + n;
  lab::Vector* fields = field_memory.reserve(n);
  check(cudaMemset(fields, 0, n * sizeof(lab::Vector)), "clearing the fields");
  copy_array(now, input, n);
  for (unsigned step = 0; step < params.steps; ++step) {
    if (params.method == Method::rk2) advance(now, now, at, fields, n, params.dt / 2, params);
    advance(now, at, now, fields, n, params.dt, params);
  }
  check(cudaGetLastError(), "launching a step");
  copy_array(output, now, n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
