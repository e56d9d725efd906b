// Reduction with CUDA. The milestones of README.md match the TODOs here.
// cuda_check.cuh has failed(), which prints the error if a CUDA call has failed.
#include "cuda_check.cuh"
#include "reduce.hpp"

__global__ void sum_blocks(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  // TODO 1: add up this block's values with a tree in shared memory, and add the result to *total.
  // TODO 4: have each thread add up many values first, and replace the tree with shuffles.
}

int setup() {
  // TODO 3: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  // The arrays are in device memory already, so host code must not read or write them.
  // TODO 1: clear *total, and launch `sum_blocks`.
  // TODO 2: allow any n, and sums that need 64 bits.
  // TODO 3: check every CUDA call and every launch.
  std::fprintf(stderr, "reduce_sum is not written yet\n");
  return 1;
}
