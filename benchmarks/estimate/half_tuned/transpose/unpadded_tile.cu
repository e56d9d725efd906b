// A tile in shared memory with no padding, and a thread for each element.
#include <cstdio>
#include <cstdlib>

#include "transpose.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void move(const float* in, float* out, unsigned rows, unsigned columns) {
  __shared__ float tile[32][32];
  const unsigned left = blockIdx.x * 32, top = blockIdx.y * 32;
  if (top + threadIdx.y < rows && left + threadIdx.x < columns)
    tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * columns + left + threadIdx.x];
  __syncthreads();
  if (left + threadIdx.y < columns && top + threadIdx.x < rows)
    out[(left + threadIdx.y) * rows + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  if (rows == 0 || columns == 0) return 0;
  move<<<dim3((columns + 31) / 32, (rows + 31) / 32), dim3(32, 32)>>>(in, out, rows, columns);
  check(cudaGetLastError());
  return 0;
}
