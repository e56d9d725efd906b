// The matrix product with CUDA, version 1: a thread for each element of C.
//
// Before: one core worked out every element.
// Launch: blocks of 16 by 16. threadIdx.x runs along a row of C, so that neighbouring threads read
//   neighbouring numbers of B.
// Remaining cost: two loads from global memory for every multiply-add.
#include <iostream>

#include "device.cuh"
#include "matmul.hpp"

namespace {

constexpr unsigned tile = 16;

__global__ void multiply(const float* a, const float* b, float* c, unsigned m, unsigned n,
                         unsigned k) {
  const unsigned i = (blockIdx.y * tile) + threadIdx.y;
  const unsigned j = (blockIdx.x * tile) + threadIdx.x;
  if (i >= m || j >= n) return;
  float sum = 0;
  for (unsigned p = 0; p < k; ++p) sum += a[(i * k) + p] * b[(p * n) + j];
  c[(i * n) + j] = sum;
}

}  // namespace

int setup() try {
  check(cudaFree(nullptr), "starting the GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) try {
  if (m == 0 || n == 0) return 0;
  DeviceArray<float> for_a;
  DeviceArray<float> for_b;
  DeviceArray<float> for_c;
  float* device_a = for_a.reserve(std::size_t{m} * k);
  float* device_b = for_b.reserve(std::size_t{k} * n);
  float* device_c = for_c.reserve(std::size_t{m} * n);
  copy_array(device_a, a, std::size_t{m} * k);
  copy_array(device_b, b, std::size_t{k} * n);
  const dim3 blocks((n + tile - 1) / tile, (m + tile - 1) / tile);
  multiply<<<blocks, dim3(tile, tile)>>>(device_a, device_b, device_c, m, n, k);
  check(cudaGetLastError(), "launching the product");
  copy_array(c, device_c, std::size_t{m} * n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
