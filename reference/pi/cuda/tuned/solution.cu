// Monte-Carlo pi with CUDA, rung 3: test the points in floats, and fall back on integers.
//
// Before: the unit that multiplies integers was always busy, and the float units were idle.
// Changes: a point is tested in floats, from its leading 23 bits. That is sure to be right unless
// the
//   point is very near the circle, so a batch that has such a point is counted again exactly. And
//   each warp adds its counts by shuffles, which need no barrier.
// Launch: the grid that the caller asks for. The last warp of a block may be part empty.
// Barrier: one, between the warps' writing their sums and thread 0's reading them.
// Remaining cost: the generator's own multiplications.
#include <cuda_runtime.h>

#include <cstdio>
#include <numeric>

#include "pi.hpp"

namespace {

constexpr unsigned warp_threads = 32;
constexpr unsigned batch_points = 32;

// Dropping 9 bits of each word moves x * x + y * y by under 2^-21, and rounding by under 2^-23.
constexpr float too_near = 0x1p-20F;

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

// Shifting the exponent of 1.0 in ahead of a word makes a float in [1, 2), with no conversion.
__device__ float fraction_of(unsigned word) {
  return __uint_as_float(__funnelshift_r(word, 0x7F, 9)) - 1;
}

// Negative inside the circle.
__device__ float beyond_circle(unsigned u, unsigned w) {
  const float x = fraction_of(u);
  const float y = fraction_of(w);
  return fmaf(x, x, fmaf(y, y, -1));
}

__device__ unsigned count_batch(std::uint64_t seed, unsigned thread, unsigned first) {
  unsigned hits = 0;
  float nearest = 1;
#pragma unroll
  for (unsigned pair = 0; pair < batch_points / 2; ++pair) {
    const lab::Counter words = lab::philox({(first / 2) + pair, 0, thread, 0}, seed);
    const float even = beyond_circle(words.c0, words.c1);
    const float odd = beyond_circle(words.c2, words.c3);
    hits += (__float_as_uint(even) >> 31U) + (__float_as_uint(odd) >> 31U);  // The sign bits.
    nearest = fminf(nearest, fminf(fabsf(even), fabsf(odd)));
  }
  return nearest > too_near ? hits : count_exactly(seed, thread, first, first + batch_points);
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
    count_blocks(std::uint64_t seed, unsigned points, std::uint32_t* sums) {
  const unsigned t = threadIdx.x;
  const unsigned thread = (blockIdx.x * blockDim.x) + t;
  const unsigned batched = points - (points % batch_points);
  unsigned hits = count_exactly(seed, thread, batched, points);
  for (unsigned first = 0; first < batched; first += batch_points) {
    hits += count_batch(seed, thread, first);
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
  count_blocks<<<blocks, threads_per_block>>>(seed, points_per_thread, sums);
  // A refused launch shows here. A kernel that faults shows in the copy that waits for it.
  if (failed(cudaGetLastError(), "launching the kernel")) return 1;
  if (failed(cudaMemcpy(block_hits, sums, bytes, cudaMemcpyDeviceToHost), "copying the sums")) {
    return 1;
  }
  // The second pass. The counts are on the host anyway, and their total needs 64 bits.
  *total_hits = std::accumulate(block_hits, block_hits + blocks, std::uint64_t{0});
  return 0;
}
