// Monte-Carlo pi with CUDA, rung 3: move work from the integer multiplier to the idle float units.
//
// Before: the unit that multiplies integers was always busy.
// Changes: a point is tested in floats, from its leading 23 bits. That is sure to be right unless
//   it is very near the circle, so a batch that has such a point is counted again exactly. Where
//   doubles are fast, they give the high halves of the generator's products. And each warp adds
//   its counts by shuffles, which need no barrier.
// Launch: the grid that the caller asks for. The last warp of a block may be part empty.
// Barrier: one, between the warps' writing their sums and thread 0's reading them.
// Remaining cost: the generator's own multiplications.
#include <cuda_runtime.h>

#include <cstdio>
#include <numeric>

#include "pi.hpp"

namespace {

constexpr unsigned warp_threads = 32;
constexpr unsigned batch_points = 8;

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

// Of a 32-bit word's product. A double whose high word is 0 counts in units of the smallest double,
// so multiplying it by factor / 2^32, and rounding down, leaves just the high half in its low word.
// That pays only on the data-centre GPUs, whose doubles run at half the rate of floats.
__device__ std::uint64_t high_half(std::uint64_t word, unsigned factor,
                                   [[maybe_unused]] bool by_double) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
  if (by_double)
    return __double_as_longlong(__dmul_rz(__longlong_as_double(word), factor * 0x1p-32));
#endif
  return (std::uint64_t{static_cast<unsigned>(word)} * factor) >> 32U;
}

// lab::philox of {pair, 0, thread, 0}. Each product of the first two rounds depends on only one of
// those numbers, and the compiler shares such work best if it is left in integers.
__device__ lab::Counter draw(unsigned pair, unsigned thread, std::uint64_t seed) {
  constexpr unsigned m0 = 0xD2511F53;
  constexpr unsigned m1 = 0xCD9E8D57;
  auto k0 = static_cast<unsigned>(seed);
  auto k1 = static_cast<unsigned>(seed >> 32U);
  std::uint64_t c0 = pair;
  std::uint64_t c2 = thread;
  unsigned c1 = 0;
  unsigned c3 = 0;
#pragma unroll
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t next0 = high_half(c2, m1, round >= 2) ^ (c1 ^ k0);
    const std::uint64_t next2 = high_half(c0, m0, round >= 2) ^ (c3 ^ k1);
    c1 = static_cast<unsigned>(c2) * m1;
    c3 = static_cast<unsigned>(c0) * m0;
    c0 = next0;
    c2 = next2;
    k0 += 0x9E3779B9;
    k1 += 0xBB67AE85;
  }
  return {static_cast<unsigned>(c0), c1, static_cast<unsigned>(c2), c3};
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
    const lab::Counter words = draw((first / 2) + pair, thread, seed);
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
