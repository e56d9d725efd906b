// Another correct style: short and plain. Most of the known mistakes are patches on it.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#include "bitonic.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void pad(int* keys, unsigned n, unsigned size) {
  const unsigned i = n + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) keys[i] = INT32_MAX;
}

__global__ void run_step(int* keys, unsigned pairs, unsigned k, unsigned j) {
  const unsigned pair = blockIdx.x * blockDim.x + threadIdx.x;
  if (pair >= pairs) return;
  const unsigned low = 2 * pair - (pair & (j - 1));
  const int a = keys[low];
  const int b = keys[low + j];
  const bool ascending = (low & k) == 0;
  keys[low] = ascending ? min(a, b) : max(a, b);
  keys[low + j] = ascending ? max(a, b) : min(a, b);
}

int setup() {
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  return 0;
}

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  if (n == 0) return 0;
  const unsigned size = lab::padded_size(n);
  int* keys = nullptr;
  check(cudaMalloc(&keys, size * sizeof(int)));
  check(cudaMemcpy(keys, input, n * sizeof(int), cudaMemcpyHostToDevice));
  if (size > n) pad<<<(size - n + 255) / 256, 256>>>(keys, n, size);

  int left = lab::steps_to_run(size, steps);
  for (unsigned k = 2; left > 0; k *= 2) {
    for (unsigned j = k / 2; j > 0 && left > 0; j /= 2, --left) {
      run_step<<<(size / 2 + 255) / 256, 256>>>(keys, size / 2, k, j);
    }
  }
  check(cudaGetLastError());
  check(cudaMemcpy(output, keys, n * sizeof(int), cudaMemcpyDeviceToHost));
  cudaFree(keys);
  return 0;
}
