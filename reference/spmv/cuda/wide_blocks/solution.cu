// A first solution: blocks have 1,024 threads.
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "spmv.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <typename T>
static T* upload(const T* from, std::size_t count) {
  T* to = nullptr;
  check(cudaMalloc(&to, count * sizeof(T)));
  check(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyHostToDevice));
  return to;
}

__global__ void multiply(unsigned rows, const unsigned* row_start, const unsigned* column,
                         const float* value, const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= rows) return;
  const int first = row_start[i];
  const int end = row_start[i + 1];
  float sum = 0;
  for (int e = first; e < end; ++e) sum += value[e] * x[column[e]];
  y[i] = sum;
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) {
  if (a.rows == 0) return 0;
  unsigned* row_start = upload(a.row_start, a.rows + 1);
  unsigned* column = upload(a.column, a.row_start[a.rows]);
  float* value = upload(a.value, a.row_start[a.rows]);
  float* now = upload(x, a.columns);
  float* next = nullptr;
  check(cudaMalloc(&next, a.rows * sizeof(float)));
  for (unsigned product = 0; product < products; ++product) {
    multiply<<<(a.rows + 1023) / 1024, 1024>>>(a.rows, row_start, column, value, now, next);
    check(cudaGetLastError());
    std::swap(now, next);
  }
  check(cudaMemcpy(y, now, a.rows * sizeof(float), cudaMemcpyDeviceToHost));
  cudaFree(row_start);
  cudaFree(column);
  cudaFree(value);
  cudaFree(now);
  cudaFree(next);
  return 0;
}
