// Matrix transpose with CUDA. The milestones of README.md match the TODOs here.
// cuda_check.cuh has failed(), which prints the error if a CUDA call has failed.
#include "cuda_check.cuh"
#include "transpose.hpp"

__global__ void move_elements(const float* in, float* out, unsigned rows, unsigned columns) {
  // TODO 1: move one element.
  // TODO 4: move a tile of 32 by 32 through shared memory.
}

int setup() {
  // TODO 3: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  // The arrays are in device memory already, so host code must not read or write them.
  // TODO 1: launch `move_elements` on a two-dimensional grid.
  // TODO 2: allow any number of rows and of columns, 0 included.
  // TODO 3: check the launch.
  std::fprintf(stderr, "transpose is not written yet\n");
  return 1;
}
