// A first solution: a grid of a fixed size loops over the elements.
#include <cstdio>
#include <cstdlib>

#include "vecadd.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void add(const float* a, const float* b, float* sum, std::size_t n) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum[i] = a[i] + b[i];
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
  add<<<256, 256>>>(d_a, d_b, d_sum, n);
  check(cudaGetLastError());
  check(cudaMemcpy(sum, d_sum, bytes, cudaMemcpyDeviceToHost));
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_sum);
  return 0;
}
