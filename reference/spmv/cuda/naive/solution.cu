// The sparse product with CUDA, version 1: a thread for each row.
//
// Before: one core summed every row.
// Change: the matrix is copied once, and the vector stays on the device from product to product.
// Barrier: the end of each launch, since the next product reads all of this one's result.
// Remaining cost: neighbouring threads read entries that are a row apart, and one long row keeps
//   the whole GPU waiting for one thread.
#include <iostream>

#include "device.cuh"
#include "spmv.hpp"

namespace {

constexpr unsigned block_threads = 256;

__global__ void multiply(CsrMatrix a, const float* x, float* y) {
  const unsigned i = (blockIdx.x * block_threads) + threadIdx.x;
  if (i >= a.rows) return;
  float sum = 0;
  for (unsigned e = a.row_start[i]; e < a.row_start[i + 1]; ++e) sum += a.value[e] * x[a.column[e]];
  y[i] = sum;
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

}  // namespace

int setup() try {
  check(cudaFree(nullptr), "starting the GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() {}

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) try {
  if (a.rows == 0) return 0;
  Buffers buffers;
  const std::uint32_t entries = a.row_start[a.rows];
  const CsrMatrix on_device{a.rows, a.columns, upload(buffers.row_start, a.row_start, a.rows + 1),
                            upload(buffers.column, a.column, entries),
                            upload(buffers.value, a.value, entries)};
  float* now = buffers.now.reserve(a.columns);
  float* next = buffers.next.reserve(a.rows);
  copy_array(now, x, a.columns);
  for (; products > 0; --products, std::swap(now, next)) {
    multiply<<<(a.rows + block_threads - 1) / block_threads, block_threads>>>(on_device, now, next);
    check(cudaGetLastError(), "launching a product");
  }
  copy_array(y, now, a.rows);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
