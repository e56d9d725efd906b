// The host's side of every sample here. A sample supplies `launch`.
#pragma once

#include <iostream>

#include "device.cuh"
#include "spmv.hpp"

// Of a row's entries, every `stride`th from its `first` on.
__device__ inline float part_of_row(const CsrMatrix& a, const float* x, unsigned row,
                                    unsigned first, unsigned stride) {
  float sum = 0;
  const unsigned end = a.row_start[row + 1];
  for (unsigned e = a.row_start[row] + first; e < end; e += stride)
    sum += a.value[e] * x[a.column[e]];
  return sum;
}

// y = A x, all on the device. A has a row at least.
void launch(const CsrMatrix& a, const float* x, float* y);

template <typename T>
T* upload(DeviceArray<T>& buffer, const T* from, std::size_t count) {
  T* to = buffer.reserve(count);
  copy_array(to, from, count);
  return to;
}

struct {
  DeviceArray<std::uint32_t> row_start, column;
  DeviceArray<float> value, now, next;
} buffers;

int setup() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }

void teardown() { buffers = {}; }

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) try {
  if (a.rows == 0) return 0;
  const std::uint32_t entries = a.row_start[a.rows];
  a.row_start = upload(buffers.row_start, a.row_start, a.rows + 1);
  a.column = upload(buffers.column, a.column, entries);
  a.value = upload(buffers.value, a.value, entries);
  float* now = upload(buffers.now, x, a.columns);
  float* next = buffers.next.reserve(a.rows);
  for (; products > 0; --products, std::swap(now, next)) launch(a, now, next);
  check(cudaGetLastError(), "launching the products");
  copy_array(y, now, a.rows);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
