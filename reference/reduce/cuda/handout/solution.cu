// The sum with CUDA, version 2: many values for each thread, and shuffles in place of the tree.
//
// Before: each value went through a tree whose warps diverged at every level.
// Changes: a thread adds up many values in a register, so the tree is needed far less often. And a
//   warp adds its 32 sums with shuffles, in which every lane does the same.
// Launch: at most 1,024 blocks. The loop's stride is the whole grid, so a warp's loads are
//   coalesced.
// Barrier: the first warp reads the sums that the other warps wrote.
// Remaining cost: each load fetches only four bytes.
#include <algorithm>

#include "cuda_check.cuh"
#include "reduce.hpp"

namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned warps = block_threads / 32;
constexpr std::size_t most_blocks = 1024;

// CUDA has no atomicAdd for signed 64-bit numbers. Unsigned addition gives the same bits.
__device__ void add_to(std::int64_t* total, std::int64_t amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(amount));
}

// Lane 0 gets the sum of the whole warp. Every lane must make the call.
__device__ std::int64_t warp_sum(std::int64_t own) {
  for (int distance = 16; distance > 0; distance /= 2)
    own += __shfl_down_sync(0xFFFFFFFF, own, distance);
  return own;
}

__global__ void sum_blocks(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  __shared__ std::int64_t warp_sums[warps];
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  std::int64_t own = 0;
  for (std::size_t i = (blockIdx.x * blockDim.x) + threadIdx.x; i < n; i += stride)
    own += values[i];

  own = warp_sum(own);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  own = warp_sum(threadIdx.x < warps ? warp_sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) add_to(total, own);
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  if (failed(cudaMemsetAsync(total, 0, sizeof *total), "clearing the total")) return 1;
  if (n == 0) return 0;
  const std::size_t blocks = std::min((n + block_threads - 1) / block_threads, most_blocks);
  sum_blocks<<<static_cast<unsigned>(blocks), block_threads>>>(values, n, total);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
