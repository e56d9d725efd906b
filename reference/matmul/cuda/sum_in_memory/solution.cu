// A first solution: each product is added straight to C.
#include <cstdio>
#include <cstdlib>

#include "matmul.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  c[row * n + column] = 0;
  for (int p = 0; p < k; ++p) c[row * n + column] += a[row * k + p] * b[p * n + column];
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
  multiply<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(d_a, d_b, d_c, m, n, k);
  check(cudaGetLastError());
  check(cudaMemcpy(c, d_c, sizeof(float) * m * n, cudaMemcpyDeviceToHost));
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  return 0;
}
