// Histogram with CUDA. The milestones of README.md match the TODOs here.
// cuda_check.cuh has failed(), which prints the error if a CUDA call has failed.
#include "cuda_check.cuh"
#include "histogram.hpp"

__global__ void count_bytes(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  // TODO 1: add 1 to this thread's byte's bin, atomically.
  // TODO 4: count into bins in shared memory, and merge those at the end.
}

int setup() {
  // TODO 3: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  // The arrays are in device memory already, so host code must not read or write them.
  // TODO 1: clear the bins, and launch `count_bytes`.
  // TODO 2: allow any n, from 0 to beyond 2^31.
  // TODO 3: check every CUDA call and every launch.
  std::fprintf(stderr, "histogram is not written yet\n");
  return 1;
}
