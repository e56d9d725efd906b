// A first solution: one index runs along the rows of C.
#include <cstdio>
#include <cstdlib>

#include "matmul.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  const int element = blockIdx.x * blockDim.x + threadIdx.x;
  if (element >= m * n) return;
  const int row = element / n;
  const int column = element % n;
  float sum = 0;
  for (int p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + column];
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
  multiply<<<(m * n + 255) / 256, 256>>>(d_a, d_b, d_c, m, n, k);
  check(cudaGetLastError());
  check(cudaMemcpy(c, d_c, sizeof(float) * m * n, cudaMemcpyDeviceToHost));
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  return 0;
}
