// A first solution: blocks have 1,024 threads, and the host waits for the kernel.
#include <cstdio>
#include <cstdlib>

#include "histogram.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void count(const std::uint8_t* bytes, std::size_t n, unsigned* bins) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (i >= n) return;
  const int bin = bytes[i];
  atomicAdd(bins + bin, 1);
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  check(cudaMemset(bins, 0, lab::bin_count * sizeof *bins));
  if (n == 0) return 0;
  count<<<n / 1024 + 1, 1024>>>(bytes, n, bins);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return 0;
}
