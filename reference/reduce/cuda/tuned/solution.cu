// The sum with CUDA, version 3: wide loads, and several of them under way at once.
//
// Before: too few bytes were on their way from memory to keep it busy.
// Change: a thread loads four values with one instruction, and issues all its loads before it adds.
// Launch: a block for each tile of the array. Only the last tile checks its bounds.
// Barrier: the first warp reads the sums that the other warps wrote.
// Remaining cost: reading each value once.
#include "cuda_check.cuh"
#include "reduce.hpp"

namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned warps = block_threads / 32;
constexpr unsigned loads = 8;  // For each thread.
constexpr std::size_t tile_values = 4 * loads * block_threads;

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

__global__ void sum_tiles(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  __shared__ std::int64_t warp_sums[warps];
  const std::size_t start = blockIdx.x * tile_values;
  std::int64_t own = 0;
  if (start + tile_values <= n) {
    const int4* fours = reinterpret_cast<const int4*>(values + start) + threadIdx.x;
    int4 held[loads];
#pragma unroll
    for (unsigned k = 0; k < loads; ++k) held[k] = fours[k * block_threads];
#pragma unroll
    for (const int4 four : held) own += std::int64_t{four.x} + four.y + four.z + four.w;
  } else {
    for (std::size_t i = start + threadIdx.x; i < n; i += block_threads) own += values[i];
  }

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
  const auto blocks = static_cast<unsigned>((n + tile_values - 1) / tile_values);
  sum_tiles<<<blocks, block_threads>>>(values, n, total);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
