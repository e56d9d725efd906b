// The pi lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstdint>

// Called once, before anything else, and not timed: find the device, build programs.
// Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// Has each thread of each block draw its points, and counts those inside the circle. Writes each
// block's count to block_hits[0..blocks), and their sum to *total_hits. Both are host memory.
//
// Every count given is at least 1. threads_per_block is any number up to 1024;
// blocks * threads_per_block is at most 2^31; threads_per_block * points_per_thread is below 2^32.
// Returns 0 on success; on failure, print why and return anything else.
int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits);

// These helpers work on the host and in CUDA kernels.
#ifdef __CUDACC__
#define LAB_FUNCTION __host__ __device__ constexpr
#else
#define LAB_FUNCTION constexpr
#endif

namespace lab {

struct Counter {
  std::uint32_t c0, c1, c2, c3;
};

// Philox4x32-10: scrambles a counter into four random words.
LAB_FUNCTION Counter philox(Counter c, std::uint64_t seed) {
  auto k0 = static_cast<std::uint32_t>(seed);
  auto k1 = static_cast<std::uint32_t>(seed >> 32U);
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t p = std::uint64_t{0xD2511F53} * c.c0;
    const std::uint64_t q = std::uint64_t{0xCD9E8D57} * c.c2;
    c = {static_cast<std::uint32_t>(q >> 32U) ^ c.c1 ^ k0, static_cast<std::uint32_t>(q),
         static_cast<std::uint32_t>(p >> 32U) ^ c.c3 ^ k1, static_cast<std::uint32_t>(p)};
    k0 += 0x9E3779B9;
    k1 += 0xBB67AE85;
  }
  return c;
}

// Whether the point that two random words stand for lies inside the circle.
LAB_FUNCTION bool is_hit(std::uint32_t u, std::uint32_t w) {
  const std::uint64_t x = (u >> 1U) | 1U;
  const std::uint64_t y = (w >> 1U) | 1U;
  return (x * x) + (y * y) < (std::uint64_t{1} << 62U);
}

}  // namespace lab
