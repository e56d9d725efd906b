// A first solution: a pair finds its keys by division, and the host waits for each step.
#include <cstdio>
#include <cstdlib>

#include "bitonic.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void pad(int* keys, int n, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n && i < size) keys[i] = INT32_MAX;
}

__global__ void run_step(int* keys, int size, int k, int j) {
  const int pair = blockIdx.x * blockDim.x + threadIdx.x;
  if (pair >= size / 2) return;
  const int low = pair / j * 2 * j + pair % j;
  const int a = keys[low];
  const int b = keys[low + j];
  if ((a > b) == ((low & k) == 0)) {
    keys[low] = b;
    keys[low + j] = a;
  }
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  if (n == 0) return 0;
  const int size = lab::padded_size(n);
  int* keys = nullptr;
  check(cudaMalloc(&keys, size * sizeof(int)));
  check(cudaMemcpy(keys, input, n * sizeof(int), cudaMemcpyHostToDevice));
  pad<<<(size + 255) / 256, 256>>>(keys, n, size);
  check(cudaGetLastError());
  int left = lab::steps_to_run(size, steps);
  for (int k = 2; left > 0; k *= 2) {
    for (int j = k / 2; j > 0 && left > 0; j /= 2, --left) {
      run_step<<<(size / 2 + 255) / 256, 256>>>(keys, size, k, j);
      check(cudaGetLastError());
      check(cudaDeviceSynchronize());
    }
  }
  check(cudaMemcpy(output, keys, n * sizeof(int), cudaMemcpyDeviceToHost));
  cudaFree(keys);
  return 0;
}
