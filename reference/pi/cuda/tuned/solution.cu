// Monte-Carlo pi with CUDA, version 3: move work from the integer multiplier to the float units.
//
// Before: the unit that multiplies integers was always busy.
// Changes: a point is tested in floats. That is sure to be right unless it is very near the circle,
//   so a batch that has such a point is counted again exactly. The host works out the generator's
//   keys, which are the same for every point. And each warp adds its counts by shuffles, which
//   need no barrier.
// Launch: the grid that the caller asks for. The last warp of a block may be part empty.
// Barrier: one, between the warps' writing their sums and thread 0's reading them.
// Remaining cost: the generator's own multiplications.
#include <cuda_runtime.h>

#include <cstdio>
#include <numeric>

#include "pi.hpp"

namespace {

constexpr unsigned warp_threads = 32;
constexpr unsigned batch_points = 16;
constexpr int rounds = 10;

// A word is a coordinate in a circle of radius 2^32. Near that circle, rounding to floats moves
// x * x + y * y by under 2^-22 of the radius squared.
constexpr float radius_squared = 0x1p64F;
constexpr float too_near = 0x1p-21F * radius_squared;

// An instruction can take an operand straight from a kernel's arguments, so these cost nothing.
struct Keys {
  std::uint64_t seed;
  uint2 of_round[rounds];
};

Keys keys_of(std::uint64_t seed) {
  Keys keys{seed, {}};
  uint2 key{static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32U)};
  for (uint2& of_round : keys.of_round) {
    of_round = key;
    key = {key.x + 0x9E3779B9, key.y + 0xBB67AE85};
  }
  return keys;
}

// Of points `first` to `end`, where `first` is even.
__device__ unsigned count_exactly(std::uint64_t seed, unsigned thread, unsigned first,
                                  unsigned end) {
  unsigned hits = 0;
#pragma unroll 1
  for (unsigned pair = first / 2; pair < end - (end / 2); ++pair) {
    const lab::Counter words = lab::philox({pair, 0, thread, 0}, seed);
    hits += lab::is_hit(words.c0, words.c1);
    hits += (2 * pair) + 1 < end && lab::is_hit(words.c2, words.c3);
  }
  return hits;
}

// lab::philox, with its keys ready. Both halves of a product come from one instruction.
__device__ lab::Counter philox(lab::Counter c, const Keys& keys) {
  constexpr unsigned m0 = 0xD2511F53;
  constexpr unsigned m1 = 0xCD9E8D57;
#pragma unroll
  for (const uint2 key : keys.of_round) {
    c = {__umulhi(m1, c.c2) ^ c.c1 ^ key.x, m1 * c.c2, __umulhi(m0, c.c0) ^ c.c3 ^ key.y,
         m0 * c.c0};
  }
  return c;
}

// Negative inside the circle.
__device__ float beyond_circle(unsigned u, unsigned w) {
  const auto x = static_cast<float>(u);
  const auto y = static_cast<float>(w);
  return fmaf(x, x, fmaf(y, y, -radius_squared));
}

__device__ unsigned count_batch(const Keys& keys, unsigned thread, unsigned first) {
  unsigned hits = 0;
  float nearest = radius_squared;
#pragma unroll
  for (unsigned pair = 0; pair < batch_points / 2; ++pair) {
    const lab::Counter words = philox({(first / 2) + pair, 0, thread, 0}, keys);
    const float even = beyond_circle(words.c0, words.c1);
    const float odd = beyond_circle(words.c2, words.c3);
    hits += (__float_as_uint(even) >> 31U) + (__float_as_uint(odd) >> 31U);  // The sign bits.
    nearest = fminf(nearest, fminf(fabsf(even), fabsf(odd)));
  }
  return nearest > too_near ? hits : count_exactly(keys.seed, thread, first, first + batch_points);
}

// Lane 0 gets the sum over the first `lanes` lanes, which are all that the warp has.
__device__ unsigned sum_over_warp(unsigned value, unsigned lanes) {
  const unsigned members = ~0U >> (warp_threads - lanes);
  for (unsigned stride = warp_threads / 2; stride > 0; stride /= 2) {
    const unsigned partner = (threadIdx.x % warp_threads) + stride;
    const unsigned other = __shfl_sync(members, value, min(partner, lanes - 1));
    if (partner < lanes) value += other;
  }
  return value;
}

__global__ void __launch_bounds__(1024)
    count_blocks(Keys keys, unsigned points, std::uint32_t* sums) {
  const unsigned t = threadIdx.x;
  const unsigned thread = (blockIdx.x * blockDim.x) + t;
  const unsigned batched = points - (points % batch_points);
  unsigned hits = count_exactly(keys.seed, thread, batched, points);
  for (unsigned first = 0; first < batched; first += batch_points) {
    hits += count_batch(keys, thread, first);
  }

  __shared__ unsigned warp_hits[1024 / warp_threads];
  const unsigned warp = t / warp_threads;
  hits = sum_over_warp(hits, min(blockDim.x - (warp * warp_threads), warp_threads));
  if (t % warp_threads == 0) warp_hits[warp] = hits;
  __syncthreads();
  if (t != 0) return;
  for (unsigned other = 1; other * warp_threads < blockDim.x; ++other) hits += warp_hits[other];
  sums[blockIdx.x] = hits;
}

// Says what went wrong, so that the caller only has to give up.
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

// The contract's functions take no context, so what lasts between calls has to live here.
std::uint32_t* sums = nullptr;
std::uint32_t capacity = 0;

}  // namespace

int setup() {
  int devices = 0;
  return failed(cudaGetDeviceCount(&devices), "looking for a GPU") ? 1 : 0;
}

void teardown() {
  cudaFree(sums);
  sums = nullptr;
  capacity = 0;
}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits) {
  const std::size_t bytes = blocks * sizeof(std::uint32_t);
  if (blocks > capacity) {
    teardown();
    if (failed(cudaMalloc(&sums, bytes), "allocating the sums")) return 1;
    capacity = blocks;
  }
  count_blocks<<<blocks, threads_per_block>>>(keys_of(seed), points_per_thread, sums);
  // A refused launch shows here. A kernel that faults shows in the copy that waits for it.
  if (failed(cudaGetLastError(), "launching the kernel")) return 1;
  if (failed(cudaMemcpy(block_hits, sums, bytes, cudaMemcpyDeviceToHost), "copying the sums")) {
    return 1;
  }
  // The second pass. The counts are on the host anyway, and their total needs 64 bits.
  *total_hits = std::accumulate(block_hits, block_hits + blocks, std::uint64_t{0});
  return 0;
}
