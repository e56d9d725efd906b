// Each block has bins of its own, but counts only 1,024 bytes.
#include <cstdio>
#include <cstdlib>

#include "histogram.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void count(const std::uint8_t* bytes, std::size_t n, unsigned* bins) {
  __shared__ unsigned own[256];
  if (threadIdx.x < 256) own[threadIdx.x] = 0;
  __syncthreads();
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (i < n) atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  if (threadIdx.x < 256) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  check(cudaMemset(bins, 0, lab::bin_count * sizeof *bins));
  if (n == 0) return 0;
  count<<<(n + 1023) / 1024, 1024>>>(bytes, n, bins);
  check(cudaGetLastError());
  return 0;
}
