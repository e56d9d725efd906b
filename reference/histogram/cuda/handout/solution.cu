// The histogram with CUDA, version 2: each block counts into bins of its own.
//
// Before: every thread's atomics queued for the same global bins.
// Change: count in shared memory, and add the block's bins to the global ones once, at the end.
// Launch: at most 1,024 blocks, so that each has many bytes to count for its 256 global atomics.
// Barriers: the first keeps counting from starting before the bins are cleared. The second keeps
//   the merge from reading counts that are not finished.
// Remaining cost: each load fetches one byte, and a warp's bins fall in the same banks.
#include <algorithm>

#include "cuda_check.cuh"
#include "histogram.hpp"

namespace {

constexpr unsigned block_threads = lab::bin_count;  // So that each thread looks after one bin.
constexpr std::size_t most_blocks = 1024;

__global__ void count_bytes(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  __shared__ std::uint32_t own_bins[lab::bin_count];
  own_bins[threadIdx.x] = 0;
  __syncthreads();  // The bins are clear.
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = (blockIdx.x * blockDim.x) + threadIdx.x; i < n; i += stride) {
    atomicAdd(&own_bins[bytes[i]], 1U);
  }
  __syncthreads();  // The counts are finished.
  atomicAdd(&bins[threadIdx.x], own_bins[threadIdx.x]);
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  if (failed(cudaMemsetAsync(bins, 0, lab::bin_count * sizeof *bins), "clearing the bins"))
    return 1;
  if (n == 0) return 0;
  const std::size_t blocks = std::min((n + block_threads - 1) / block_threads, most_blocks);
  count_bytes<<<static_cast<unsigned>(blocks), block_threads>>>(bytes, n, bins);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
