// The matrix product with CUDA, version 2: tiles in shared memory.
//
// Before: 16 threads of a block each loaded the same number from global memory.
// Changes: the block loads a tile of A and one of B once, a number for each thread, and all its
//   threads use them. The buffers are kept between calls.
// Launch: as before. A thread past the edge of C still loads, and reaches the barriers.
// Barriers: the first keeps the sums from starting before the tiles are there; the second keeps the
//   next loads from overwriting tiles that are still being read.
// Remaining cost: two reads of shared memory for every multiply-add.
#include <iostream>

#include "device.cuh"
#include "matmul.hpp"

namespace {

constexpr unsigned tile = 16;

__global__ void multiply(const float* a, const float* b, float* c, unsigned m, unsigned n,
                         unsigned k) {
  __shared__ float of_a[tile][tile];
  __shared__ float of_b[tile][tile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned i = (blockIdx.y * tile) + y;
  const unsigned j = (blockIdx.x * tile) + x;
  float sum = 0;
  for (unsigned start = 0; start < k; start += tile) {
    // Zeros past the edges add nothing.
    of_a[y][x] = i < m && start + x < k ? a[(i * k) + start + x] : 0;
    of_b[y][x] = start + y < k && j < n ? b[((start + y) * n) + j] : 0;
    __syncthreads();
    for (unsigned p = 0; p < tile; ++p) sum += of_a[y][p] * of_b[p][x];
    __syncthreads();
  }
  if (i < m && j < n) c[(i * n) + j] = sum;
}

// The contract's functions take no context, so what lasts between calls has to live here.
struct {
  DeviceArray<float> a;
  DeviceArray<float> b;
  DeviceArray<float> c;
} buffers;

}  // namespace

int setup() try {
  check(cudaFree(nullptr), "starting the GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { buffers = {}; }

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) try {
  if (m == 0 || n == 0) return 0;
  float* device_a = buffers.a.reserve(std::size_t{m} * k);
  float* device_b = buffers.b.reserve(std::size_t{k} * n);
  float* device_c = buffers.c.reserve(std::size_t{m} * n);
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
