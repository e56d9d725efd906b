// Each row has half a warp, and each call allocates anew.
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
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, i = thread / 16,
                 lane = thread % 16;
  float sum = 0;
  if (i < rows) {
    for (unsigned e = row_start[i] + lane; e < row_start[i + 1]; e += 16)
      sum += value[e] * x[column[e]];
  }
  for (int distance = 8; distance > 0; distance /= 2)
    sum += __shfl_down_sync(~0U, sum, distance, 16);
  if (i < rows && lane == 0) y[i] = sum;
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
    multiply<<<(a.rows + 15) / 16, 256>>>(a.rows, row_start, column, value, now, next);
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
