// Prefix sums with CUDA. The milestones of README.md match the TODOs here.
// cuda_check.cuh has failed(), which prints the error if a CUDA call has failed.
#include "cuda_check.cuh"
#include "scan.hpp"

__global__ void add_from_behind(const std::uint32_t* from, std::uint32_t* to, std::size_t n,
                                std::size_t distance) {
  // TODO 1: do one pass for one element.
}

int setup() {
  // TODO 3: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  // The arrays are in device memory already, so host code must not read or write them.
  // TODO 1: launch a pass for each distance, between `sums` and a second array.
  // TODO 2: allow any n, 0 and 1 included.
  // TODO 3: check every allocation and launch, and free what you allocate.
  // TODO 4: scan each tile in one block, scan the tiles' totals, and add those back.
  std::fprintf(stderr, "inclusive_scan is not written yet\n");
  return 1;
}
