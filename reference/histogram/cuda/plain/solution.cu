// Histogram with one thread for each byte and atomic additions on the global bins.
#include "cuda_check.cuh"
#include "histogram.hpp"

constexpr unsigned block_size = 256;

__global__ void count_bytes(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  std::size_t i = (std::size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[bytes[i]], 1u);
}

int setup() {
  int devices = 0;
  if (failed(cudaGetDeviceCount(&devices), "looking for a GPU")) return 1;
  if (devices == 0) {
    std::fprintf(stderr, "there is no GPU\n");
    return 1;
  }
  return 0;
}

void teardown() {}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  if (failed(cudaMemsetAsync(bins, 0, lab::bin_count * sizeof(std::uint32_t)), "clearing the bins"))
    return 1;
  if (n == 0) return 0;

  unsigned blocks = (n + block_size - 1) / block_size;
  count_bytes<<<blocks, block_size>>>(bytes, n, bins);
  if (failed(cudaGetLastError(), "launching count_bytes")) return 1;
  return 0;
}
