// A first solution: a grid of a fixed size loops over the bytes.
#include <cstdio>
#include <cstdlib>

#include "histogram.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void count(const std::uint8_t* bytes, std::size_t n, unsigned* bins) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[bytes[i]], 1);
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  check(cudaMemset(bins, 0, lab::bin_count * sizeof *bins));
  if (n == 0) return 0;
  count<<<1024, 256>>>(bytes, n, bins);
  check(cudaGetLastError());
  return 0;
}
