// The matrix product with CUDA. The milestones of README.md match the TODOs here.
#include <cuda_runtime.h>

#include <cstdio>

#include "matmul.hpp"

// Says what went wrong, so that the caller only has to give up:
//
//   if (failed(cudaMalloc(&memory, bytes), "allocating")) return 1;
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

__global__ void multiply(const float* a, const float* b, float* c, unsigned m, unsigned n,
                         unsigned k) {
  // TODO 1: sum one element of C. Blocks at the edges have threads to spare.
  // TODO 4: load tiles of A and B into shared memory.
  // TODO 4, second step: sum several elements in each thread.
}

int setup() {
  // TODO 3: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
  // TODO 1: copy A and B to the device, launch `multiply`, and copy C back.
  // TODO 2: allow m, n and k to differ, and to be 0.
  // TODO 3: check every allocation, copy and launch, and free what you allocate.
  std::fprintf(stderr, "matmul is not written yet\n");
  return 1;
}
