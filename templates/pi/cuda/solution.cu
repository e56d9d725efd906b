// Monte-Carlo pi with CUDA. README.md explains it, and its milestones match the TODOs here.
#include <cuda_runtime.h>

#include <cstdio>

#include "pi.hpp"

// Says what went wrong, so that the caller only has to give up:
//
//   if (failed(cudaMalloc(&sums, bytes), "allocating the sums")) return 1;
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

// Each thread draws `points` points, and each block writes its number of hits to `sums`.
__global__ void count_blocks(std::uint64_t seed, unsigned points, std::uint32_t* sums) {
  // TODO 1: count this thread's hits with lab::philox and lab::is_hit. Add the block's counts up by
  // a tree in shared memory, and have one thread write the sum.
  // TODO 2: make the tree work for any number of threads.
  // TODO 5: use both points of each counter.
}

int setup() {
  // TODO 4: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits) {
  // TODO 1: allocate the sums, launch count_blocks, copy the sums to block_hits, and add them up.
  // TODO 3: allow for an odd points_per_thread, many blocks, and a total past 2^32.
  // TODO 4: check every allocation, copy and launch, and free what you allocate.
  std::fprintf(stderr, "monte_carlo_pi is not written yet\n");
  return 1;
}
