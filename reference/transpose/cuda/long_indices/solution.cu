// A first solution: every index has 64 bits, and the host waits for the kernel.
#include <cstdio>
#include <cstdlib>

#include "transpose.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void move(const float* in, float* out, std::size_t rows, std::size_t columns) {
  const std::size_t column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t row = std::size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (row >= rows || column >= columns) return;
  out[column * rows + row] = in[row * columns + column];
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  if (rows == 0 || columns == 0) return 0;
  move<<<dim3(columns / 32 + 1, rows / 8 + 1), dim3(32, 8)>>>(in, out, rows, columns);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return 0;
}
