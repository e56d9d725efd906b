// The sparse product with CUDA. The milestones of README.md match the TODOs here.
#include <cuda_runtime.h>

#include <cstdio>

#include "spmv.hpp"

// Says what went wrong, so that the caller only has to give up:
//
//   if (failed(cudaMalloc(&memory, bytes), "allocating")) return 1;
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

// The pointers in `a` must be the device's.
__global__ void multiply(CsrMatrix a, const float* x, float* y) {
  // TODO 1: sum one row. The last block may have more threads than there are rows.
  // TODO 5: give each row a warp.
}

int setup() {
  // TODO 4: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) {
  // TODO 1: copy the three arrays and x to the device, launch `multiply`, and copy y back.
  // TODO 2: allow for empty rows, for no rows, and for a matrix that is not square.
  // TODO 3: feed each product into the next.
  // TODO 4: check every allocation, copy and launch, and free what you allocate.
  std::fprintf(stderr, "spmv is not written yet\n");
  return 1;
}
