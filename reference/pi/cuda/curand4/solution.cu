// For comparison: the hand-out solution, with cuRAND's own Philox drawing four words at a time.
#include <cuda_runtime.h>
#include <curand_kernel.h>

#include <cstdio>
#include <numeric>

#include "pi.hpp"

namespace {

__global__ void count_blocks(std::uint64_t seed, unsigned points, std::uint32_t* sums) {
  const unsigned t = threadIdx.x;
  curandStatePhilox4_32_10_t state;
  curand_init(seed, (blockIdx.x * blockDim.x) + t, 0, &state);
  unsigned hits = 0;
  for (unsigned pair = 0; pair < points / 2; ++pair) {
    const uint4 words = curand4(&state);
    hits += lab::is_hit(words.x, words.y) + lab::is_hit(words.z, words.w);
  }
  if (points % 2 == 1) {
    const uint4 words = curand4(&state);
    hits += lab::is_hit(words.x, words.y);
  }

  __shared__ unsigned counts[1024];
  counts[t] = hits;
  for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
    __syncthreads();
    if (t < left / 2) counts[t] += counts[t + ((left + 1) / 2)];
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
