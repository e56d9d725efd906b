// A first solution: every index has 64 bits, and the host waits for the kernel.
#include <cstdio>
#include <cstdlib>

#include "reduce.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void sum(const int* values, std::size_t n, std::int64_t* total) {
  __shared__ long long sums[256];
  const std::size_t t = threadIdx.x;
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + t;
  sums[t] = i < n ? values[i] : 0;
  __syncthreads();
  for (std::size_t distance = 1; distance < blockDim.x; distance *= 2) {
    if (t % (2 * distance) == 0) sums[t] += sums[t + distance];
    __syncthreads();
  }
  if (t == 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), sums[0]);
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  check(cudaMemset(total, 0, sizeof *total));
  if (n == 0) return 0;
  sum<<<(n + 255) / 256, 256>>>(values, n, total);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return 0;
}
