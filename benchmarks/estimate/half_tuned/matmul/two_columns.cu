// Tiles of 16 by 16, and each thread sums two elements.
#include <cstdio>
#include <cstdlib>

#include "matmul.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float from_a[16][16], from_b[16][32];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y,
            column = blockIdx.x * 32 + x;
  float sums[2] = {};
  for (int first = 0; first < k; first += 16) {
    from_a[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
    for (int h = 0; h < 32; h += 16)
      from_b[y][x + h] = first + y < k && column + h < n ? b[(first + y) * n + column + h] : 0;
    __syncthreads();
    for (int p = 0; p < 16; ++p) {
      sums[0] += from_a[y][p] * from_b[p][x];
      sums[1] += from_a[y][p] * from_b[p][x + 16];
    }
    __syncthreads();
  }
  for (int h = 0; h < 2; ++h) {
    if (row < m && column + 16 * h < n) c[row * n + column + 16 * h] = sums[h];
  }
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
  multiply<<<dim3((n + 31) / 32, (m + 15) / 16), dim3(16, 16)>>>(d_a, d_b, d_c, m, n, k);
  check(cudaGetLastError());
  check(cudaMemcpy(c, d_c, sizeof(float) * m * n, cudaMemcpyDeviceToHost));
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  return 0;
}
