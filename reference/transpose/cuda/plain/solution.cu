// Matrix transpose with one thread for each element.
#include "cuda_check.cuh"
#include "transpose.hpp"

__global__ void move_elements(const float* in, float* out, unsigned rows, unsigned columns) {
  unsigned c = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned r = blockIdx.y * blockDim.y + threadIdx.y;
  if (r < rows && c < columns) out[c * rows + r] = in[r * columns + c];
}

int setup() {
  int devices = 0;
  if (failed(cudaGetDeviceCount(&devices), "looking for a GPU")) return 1;
  if (devices == 0) {
    std::fprintf(stderr, "there is no GPU\n");
    return 1;
  }
  return 0;
}

void teardown() {}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  if (rows == 0 || columns == 0) return 0;

  dim3 block(32, 8);
  dim3 grid((columns + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
  move_elements<<<grid, block>>>(in, out, rows, columns);
  if (failed(cudaGetLastError(), "launching move_elements")) return 1;
  return 0;
}
