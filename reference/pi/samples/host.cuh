// The host's side of every sample here. A sample supplies `add_hits`.
#pragma once

#include <iostream>
#include <numeric>

#include "device.cuh"
#include "pi.hpp"

// Of the two points that a counter gives, or of the first alone if it is the thread's last.
__device__ inline unsigned hits_of_pair(std::uint64_t seed, unsigned thread, unsigned pair,
                                        unsigned points) {
  const lab::Counter words = lab::philox({pair, 0, thread, 0}, seed);
  return lab::is_hit(words.c0, words.c1) +
         ((2 * pair) + 1 < points && lab::is_hit(words.c2, words.c3));
}

// Launches what adds each block's hits to its sum, which starts at 0.
void add_hits(std::uint64_t seed, unsigned blocks, unsigned threads, unsigned points,
              unsigned* sums);

struct {
  DeviceArray<unsigned> sums;
} buffers;

int setup() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }

void teardown() { buffers = {}; }

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits) try {
  unsigned* sums = buffers.sums.reserve(blocks);
  check(cudaMemset(sums, 0, blocks * sizeof(unsigned)), "zeroing the sums");
  add_hits(seed, blocks, threads_per_block, points_per_thread, sums);
  check(cudaGetLastError(), "launching the kernel");
  copy_array(block_hits, sums, blocks);
  *total_hits = std::accumulate(block_hits, block_hits + blocks, std::uint64_t{0});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
