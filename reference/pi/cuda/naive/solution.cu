// Monte-Carlo pi with CUDA, version 1: a thread for each thread, and a tree for each block.
//
// Before: one core drew every point.
// Change: each thread counts in a register. Then neighbours add their counts in shared memory, then
//   neighbours of those, until thread 0 has the block's sum.
// Launch: the grid that the caller asks for. A block may have any number of threads.
// Barriers: one before each level of the tree, which reads what the level before it wrote.
// Remaining cost: each counter is scrambled twice, once for each of its points. And the threads
//   that add are spread over all the warps, so every warp runs every level.
#include <cuda_runtime.h>

#include <cstdio>
#include <numeric>

#include "pi.hpp"

namespace {

constexpr unsigned most_threads = 1024;

__global__ void count_blocks(std::uint64_t seed, unsigned points, std::uint32_t* sums) {
  const unsigned t = threadIdx.x;
  const unsigned thread = (blockIdx.x * blockDim.x) + t;
  unsigned hits = 0;
  // Unrolled, this would let the compiler see what version 2 does.
#pragma unroll 1
  for (unsigned j = 0; j < points; ++j) {
    const lab::Counter words = lab::philox({j / 2, 0, thread, 0}, seed);
    if (j % 2 == 0 ? lab::is_hit(words.c0, words.c1) : lab::is_hit(words.c2, words.c3)) ++hits;
  }

  __shared__ unsigned counts[most_threads];
  counts[t] = hits;
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    if (t % (2 * stride) == 0 && t + stride < blockDim.x) counts[t] += counts[t + stride];
  }
  if (t == 0) sums[blockIdx.x] = counts[0];
}

// Says what went wrong, so that the caller only has to give up.
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

}  // namespace

int setup() {
  int devices = 0;
  return failed(cudaGetDeviceCount(&devices), "looking for a GPU") ? 1 : 0;
}

void teardown() {}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits) {
  const std::size_t bytes = blocks * sizeof(std::uint32_t);
  std::uint32_t* sums = nullptr;
  if (failed(cudaMalloc(&sums, bytes), "allocating the sums")) return 1;
  count_blocks<<<blocks, threads_per_block>>>(seed, points_per_thread, sums);
  // A refused launch shows at once. A kernel that faults shows in the copy that waits for it.
  const bool went_wrong =
      failed(cudaGetLastError(), "launching the kernel") ||
      failed(cudaMemcpy(block_hits, sums, bytes, cudaMemcpyDeviceToHost), "copying the sums");
  cudaFree(sums);
  if (went_wrong) return 1;
  // The second pass. The counts are on the host anyway, and their total needs 64 bits.
  *total_hits = std::accumulate(block_hits, block_hits + blocks, std::uint64_t{0});
  return 0;
}
