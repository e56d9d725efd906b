// The sum with CUDA, version 1: a tree in shared memory for each block.
//
// Before: every thread added its value to the total, so all of them queued for one address.
// Change: a block adds up its own values first, and makes one atomic addition.
// Launch: a thread for each value. A spare thread supplies 0, so that it still reaches the
//   barriers.
// Barrier: each level of the tree reads what the level before it wrote.
// Remaining cost: the threads that work are spread over every warp, so most lanes of each are idle.
#include "cuda_check.cuh"
#include "reduce.hpp"

namespace {

constexpr unsigned block_threads = 256;

// CUDA has no atomicAdd for signed 64-bit numbers. Unsigned addition gives the same bits.
__device__ void add_to(std::int64_t* total, std::int64_t amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(amount));
}

__global__ void sum_blocks(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  __shared__ std::int64_t sums[block_threads];
  const unsigned t = threadIdx.x;
  const std::size_t i = (std::size_t{blockIdx.x} * blockDim.x) + t;
  sums[t] = i < n ? values[i] : 0;
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    __syncthreads();
    if (t % (2 * distance) == 0) sums[t] += sums[t + distance];
  }
  if (t == 0) add_to(total, sums[0]);
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  if (failed(cudaMemsetAsync(total, 0, sizeof *total), "clearing the total")) return 1;
  if (n == 0) return 0;
  const auto blocks = static_cast<unsigned>((n + block_threads - 1) / block_threads);
  sum_blocks<<<blocks, block_threads>>>(values, n, total);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
