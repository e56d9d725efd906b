// A first solution: one index runs along the rows of the input.
#include <cstdio>
#include <cstdlib>

#include "transpose.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void move(const float* in, float* out, int rows, int columns) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * columns) out[i % columns * rows + i / columns] = in[i];
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  if (rows == 0 || columns == 0) return 0;
  move<<<(rows * columns + 255) / 256, 256>>>(in, out, rows, columns);
  check(cudaGetLastError());
  return 0;
}
