// The histogram with CUDA, version 1: an atomic addition for each byte.
//
// Before: one core counted every byte.
// Launch: a thread for each byte. Its index has 64 bits, because n may pass 2^31.
// Remaining cost: every thread of the GPU queues for the same 256 words of global memory.
#include "cuda_check.cuh"
#include "histogram.hpp"

namespace {

constexpr unsigned block_threads = 256;

__global__ void count_bytes(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  const std::size_t i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < n) atomicAdd(&bins[bytes[i]], 1U);
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  if (failed(cudaMemsetAsync(bins, 0, lab::bin_count * sizeof *bins), "clearing the bins"))
    return 1;
  if (n == 0) return 0;
  const auto blocks = static_cast<unsigned>((n + block_threads - 1) / block_threads);
  count_bytes<<<blocks, block_threads>>>(bytes, n, bins);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
