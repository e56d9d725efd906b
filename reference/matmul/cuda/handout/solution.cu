// The matrix product with CUDA, version 3: a tile of C in each thread's registers.
//
// Before: a thread summed one element, with two reads of shared memory for every multiply-add.
// Change: a thread sums 4 by 4 elements. It reads 4 numbers of A and 4 of B, and uses each 4 times.
// Launch: a block of 16 by 16 for each tile of 64 by 64. A thread's columns are 16 apart, so that
//   neighbouring threads still touch neighbouring numbers.
// Barriers: as before, one after the slabs are loaded and one after they are used.
// Remaining cost: one read for every two multiply-adds, and nothing to do while a slab is on its
//   way.
#include <iostream>

#include "device.cuh"
#include "matmul.hpp"

namespace {

constexpr unsigned side = 16;  // Of a block, and the depth of a slab along k.
constexpr unsigned each = 4;
constexpr unsigned tile = side * each;

__global__ void multiply(const float* a, const float* b, float* c, unsigned m, unsigned n,
                         unsigned k) {
  __shared__ float of_a[tile][side];
  __shared__ float of_b[side][tile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned top = (blockIdx.y * tile) + y;
  const unsigned left = (blockIdx.x * tile) + x;
  float sums[each][each] = {};
  for (unsigned start = 0; start < k; start += side) {
    for (unsigned far = 0; far < tile; far += side) {
      of_a[y + far][x] = top + far < m && start + x < k ? a[((top + far) * k) + start + x] : 0;
      of_b[y][x + far] = start + y < k && left + far < n ? b[((start + y) * n) + left + far] : 0;
    }
    __syncthreads();
    // Unrolled, the indices of `sums` are constants, and the compiler reads each number just once.
#pragma unroll
    for (unsigned p = 0; p < side; ++p) {
      for (unsigned i = 0; i < each; ++i) {
        for (unsigned j = 0; j < each; ++j)
          sums[i][j] += of_a[y + (i * side)][p] * of_b[p][x + (j * side)];
      }
    }
    __syncthreads();
  }
  for (unsigned i = 0; i < each; ++i) {
    for (unsigned j = 0; j < each; ++j) {
      const unsigned row = top + (i * side);
      const unsigned column = left + (j * side);
      if (row < m && column < n) c[(row * n) + column] = sums[i][j];
    }
  }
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
  multiply<<<blocks, dim3(side, side)>>>(device_a, device_b, device_c, m, n, k);
  check(cudaGetLastError(), "launching the product");
  copy_array(c, device_c, std::size_t{m} * n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
