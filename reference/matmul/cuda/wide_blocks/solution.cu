// A first solution: blocks of 32 by 32, and every index has 64 bits.
#include <cstdio>
#include <cstdlib>

#include "matmul.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void multiply(const float* a, const float* b, float* c, std::size_t m, std::size_t n,
                         std::size_t k) {
  const std::size_t row = blockIdx.y * blockDim.y + threadIdx.y;
  const std::size_t column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (std::size_t p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + column];
  c[row * n + column] = sum;
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
  if (m == 0 || n == 0) return 0;
  float* d_a = nullptr;
  check(cudaMalloc(&d_a, sizeof(float) * m * k));
  float* d_b = nullptr;
  check(cudaMalloc(&d_b, sizeof(float) * k * n));
  float* d_c = nullptr;
  check(cudaMalloc(&d_c, sizeof(float) * m * n));
  check(cudaMemcpy(d_a, a, sizeof(float) * m * k, cudaMemcpyHostToDevice));
  check(cudaMemcpy(d_b, b, sizeof(float) * k * n, cudaMemcpyHostToDevice));
  multiply<<<dim3((n + 31) / 32, (m + 31) / 32), dim3(32, 32)>>>(d_a, d_b, d_c, m, n, k);
  check(cudaGetLastError());
  check(cudaMemcpy(c, d_c, sizeof(float) * m * n, cudaMemcpyDeviceToHost));
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  return 0;
}
