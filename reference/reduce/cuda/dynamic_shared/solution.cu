// A first solution: the launch gives the size of the shared array.
#include <cstdio>
#include <cstdlib>

#include "reduce.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void sum(const int* values, std::size_t n, std::int64_t* total) {
  extern __shared__ long long sums[];
  const int t = threadIdx.x;
  const int i = blockIdx.x * blockDim.x + t;
  sums[t] = 0;
  if (i < n) sums[t] = values[i];
  for (int distance = 1; distance < blockDim.x; distance *= 2) {
    __syncthreads();
    if (t % (2 * distance) == 0 && t + distance < blockDim.x) sums[t] += sums[t + distance];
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
  sum<<<(n + 255) / 256, 256, 256 * sizeof(long long)>>>(values, n, total);
  check(cudaGetLastError());
  return 0;
}
