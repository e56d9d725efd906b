// The histogram with CUDA, version 3: wide loads, and a copy of the bins for each lane.
//
// Before: a warp's 32 updates often fell in one bank, or on one bin, and then took turns.
// Changes: lane l counts only in bank l, so no input can make a warp's updates collide. And a
//   thread loads 16 bytes with one instruction.
// Launch: two large blocks for each multiprocessor, so that there are few copies to clear and
//   merge.
// Barriers: one after the bins are cleared, and one before they are merged.
// Remaining cost: reading each byte once.
#include <algorithm>

#include "cuda_check.cuh"
#include "histogram.hpp"

namespace {

constexpr unsigned block_threads = 1024;

using LaneBins = std::uint32_t[lab::bin_count][32];

__device__ void count_word(LaneBins& own_bins, std::uint32_t word) {
  for (unsigned shift = 0; shift < 32; shift += 8)
    atomicAdd(&own_bins[(word >> shift) & 0xFFU][threadIdx.x % 32], 1U);
}

__device__ void count_sixteen(LaneBins& own_bins, uint4 words) {
  count_word(own_bins, words.x);
  count_word(own_bins, words.y);
  count_word(own_bins, words.z);
  count_word(own_bins, words.w);
}

__global__ void __launch_bounds__(block_threads)
    count_bytes(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  __shared__ LaneBins own_bins;
  for (unsigned bin = threadIdx.x / 32; bin < lab::bin_count; bin += block_threads / 32)
    own_bins[bin][threadIdx.x % 32] = 0;
  __syncthreads();

  const auto* sixteens = reinterpret_cast<const uint4*>(bytes);
  const std::size_t stride = std::size_t{gridDim.x} * block_threads;
  std::size_t i = (blockIdx.x * block_threads) + threadIdx.x;
  if (i < n % 16) atomicAdd(&own_bins[bytes[n - 1 - i]][threadIdx.x % 32], 1U);
  // Two loads are under way at a time.
  for (; i + stride < n / 16; i += 2 * stride) {
    const uint4 first = sixteens[i];
    const uint4 second = sixteens[i + stride];
    count_sixteen(own_bins, first);
    count_sixteen(own_bins, second);
  }
  if (i < n / 16) count_sixteen(own_bins, sixteens[i]);
  __syncthreads();

  if (threadIdx.x >= lab::bin_count) return;
  std::uint32_t count = 0;
  // Each thread starts at another bank.
  for (unsigned k = 0; k < 32; ++k) count += own_bins[threadIdx.x][(threadIdx.x + k) % 32];
  atomicAdd(&bins[threadIdx.x], count);
}

// The contract's functions take no context, so what lasts between calls has to live here.
int multiprocessors = 0;

}  // namespace

int setup() {
  const cudaError_t status =
      cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  return failed(status, "looking for a GPU") ? 1 : 0;
}

void teardown() {}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  if (failed(cudaMemsetAsync(bins, 0, lab::bin_count * sizeof *bins), "clearing the bins"))
    return 1;
  if (n == 0) return 0;
  const std::size_t blocks =
      std::min<std::size_t>((n / 16 / block_threads) + 1, 2 * multiprocessors);
  count_bytes<<<static_cast<unsigned>(blocks), block_threads>>>(bytes, n, bins);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
