// Vector addition with CUDA. The milestones of README.md match the TODOs here.
// cuda_check.cuh has failed(), which prints the error if a CUDA call has failed.
#include "cuda_check.cuh"
#include "vecadd.hpp"

__global__ void add(const float* a, const float* b, float* sum, std::size_t n) {
  // TODO 1: work out this thread's index, and add one pair.
  // TODO 2: do nothing if the index is past the end.
}

int setup() {
  // TODO 3: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  // TODO 1: allocate three arrays on the device, copy a and b there, launch `add`, and copy the sum
  // back.
  // TODO 2: allow any n, 0 included.
  // TODO 3: check every allocation, copy and launch, and free what you allocate.
  // TODO 4: cut the arrays into pieces, and give each piece a stream. Keep the buffers.
  std::fprintf(stderr, "vector_add is not written yet\n");
  return 1;
}
