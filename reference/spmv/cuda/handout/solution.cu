// The sparse product with CUDA, version 2: a warp for each row.
//
// Before: one thread walked a whole row, however long.
// Changes: 32 lanes take a row's entries in turn, so their loads are side by side, and then add
//   their sums with shuffles. The buffers are kept between calls.
// Launch: 8 rows a block. A warp leaves as a whole, so every lane that a shuffle names is there.
// Remaining cost: in a short row, most lanes have nothing to do.
#include <iostream>

#include "device.cuh"
#include "spmv.hpp"

namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned block_rows = block_threads / 32;

__global__ void multiply(CsrMatrix a, const float* x, float* y) {
  const unsigned i = (blockIdx.x * block_rows) + (threadIdx.x / 32);
  const unsigned lane = threadIdx.x % 32;
  if (i >= a.rows) return;
  const unsigned end = a.row_start[i + 1];
  float sum = 0;
  for (unsigned e = a.row_start[i] + lane; e < end; e += 32) sum += a.value[e] * x[a.column[e]];
  for (unsigned apart = 16; apart > 0; apart /= 2) sum += __shfl_down_sync(~0U, sum, apart);
  if (lane == 0) y[i] = sum;
}

template <typename T>
const T* upload(DeviceArray<T>& buffer, const T* from, std::size_t count) {
  T* to = buffer.reserve(count);
  copy_array(to, from, count);
  return to;
}

struct Buffers {
  DeviceArray<std::uint32_t> row_start;
  DeviceArray<std::uint32_t> column;
  DeviceArray<float> value;
  DeviceArray<float> now;
  DeviceArray<float> next;
};

// The contract's functions take no context, so what lasts between calls has to live here.
Buffers buffers;

}  // namespace

int setup() try {
  check(cudaFree(nullptr), "starting the GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { buffers = {}; }

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) try {
  if (a.rows == 0) return 0;
  const std::uint32_t entries = a.row_start[a.rows];
  const CsrMatrix on_device{a.rows, a.columns, upload(buffers.row_start, a.row_start, a.rows + 1),
                            upload(buffers.column, a.column, entries),
                            upload(buffers.value, a.value, entries)};
  float* now = buffers.now.reserve(a.columns);
  float* next = buffers.next.reserve(a.rows);
  copy_array(now, x, a.columns);
  for (; products > 0; --products, std::swap(now, next)) {
    multiply<<<(a.rows + block_rows - 1) / block_rows, block_threads>>>(on_device, now, next);
    check(cudaGetLastError(), "launching a product");
  }
  copy_array(y, now, a.rows);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
