// A first solution: it clears the sum first, and waits for its kernel.
#include <cstdio>
#include <cstdlib>

#include "vecadd.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void add(const float* a, const float* b, float* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  if (n == 0) return 0;
  const std::size_t bytes = n * sizeof(float);
  float* d_a = nullptr;
  check(cudaMalloc(&d_a, bytes));
  float* d_b = nullptr;
  check(cudaMalloc(&d_b, bytes));
  float* d_sum = nullptr;
  check(cudaMalloc(&d_sum, bytes));
  check(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice));
  check(cudaMemset(d_sum, 0, bytes));
  add<<<(n + 255) / 256, 256>>>(d_a, d_b, d_sum, n);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(sum, d_sum, bytes, cudaMemcpyDeviceToHost));
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_sum);
  return 0;
}
