// One buffer is kept between calls, but nothing overlaps.
#include <cstdio>
#include <cstdlib>

#include "vecadd.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

static float* memory = nullptr;
static std::size_t capacity = 0;

__global__ void add(const float* a, const float* b, float* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() { cudaFree(memory); }

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  if (n == 0) return 0;
  const std::size_t bytes = n * sizeof(float);
  if (3 * n > capacity) {
    cudaFree(memory);
    check(cudaMalloc(&memory, 3 * n * sizeof(float)));
    capacity = 3 * n;
  }
  check(cudaMemcpy(memory, a, bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(memory + n, b, bytes, cudaMemcpyHostToDevice));
  add<<<(n + 511) / 512, 512>>>(memory, memory + n, memory + 2 * n, n);
  check(cudaGetLastError());
  check(cudaMemcpy(sum, memory + 2 * n, bytes, cudaMemcpyDeviceToHost));
  return 0;
}
