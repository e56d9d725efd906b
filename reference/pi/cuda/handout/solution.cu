// Monte-Carlo pi with CUDA, version 2: two points for each counter, and a tree that empties whole
// warps.
//
// Before: half of the generator's output was thrown away, and every warp ran every level.
// Changes: both points of a counter are used. The first half of the counts takes in the second, so
//   the threads that add are neighbours. And the buffer is kept between calls.
// Launch: the grid that the caller asks for. A block may have any number of threads.
// Barriers: one before each level of the tree, which reads what the level before it wrote.
// Remaining cost: wide multiplications, in the generator and in the test of each point.
#include <cuda_runtime.h>

#include <cstdio>
#include <numeric>

#include "pi.hpp"

namespace {

constexpr unsigned most_threads = 1024;

__device__ unsigned count_hits(std::uint64_t seed, unsigned thread, unsigned points) {
  unsigned hits = 0;
  for (unsigned pair = 0; pair < points / 2; ++pair) {
    const lab::Counter words = lab::philox({pair, 0, thread, 0}, seed);
    hits += lab::is_hit(words.c0, words.c1) + lab::is_hit(words.c2, words.c3);
  }
  if (points % 2 == 1) {
    const lab::Counter words = lab::philox({points / 2, 0, thread, 0}, seed);
    hits += lab::is_hit(words.c0, words.c1);
  }
  return hits;
}

__global__ void count_blocks(std::uint64_t seed, unsigned points, std::uint32_t* sums) {
  __shared__ unsigned counts[most_threads];
  const unsigned t = threadIdx.x;
  counts[t] = count_hits(seed, (blockIdx.x * blockDim.x) + t, points);
  // The first half is rounded up, so of an odd number of counts the middle one waits for a level.
  for (unsigned left = blockDim.x; left > 1;) {
    const unsigned half = (left + 1) / 2;
    __syncthreads();
    if (t + half < left) counts[t] += counts[t + half];
    left = half;
  }
  if (t == 0) sums[blockIdx.x] = counts[0];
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
