// Each thread loads two values, and the tree keeps its working threads together.
#include <cstdio>
#include <cstdlib>

#include "reduce.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void sum(const int* values, std::size_t n, std::int64_t* total) {
  __shared__ long long sums[512];
  const unsigned t = threadIdx.x;
  const std::size_t i = blockIdx.x * std::size_t{1024} + t;
  sums[t] = (i < n ? values[i] : 0LL) + (i + 512 < n ? values[i + 512] : 0LL);
  for (unsigned half = 256; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) sums[t] += sums[t + half];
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
  sum<<<(n + 1023) / 1024, 512>>>(values, n, total);
  check(cudaGetLastError());
  return 0;
}
