// Bitonic sort with CUDA. README.md explains the network, and its milestones match the TODOs here.
#include <cuda_runtime.h>

#include <cstdio>

#include "bitonic.hpp"

// Says what went wrong, so that the caller only has to give up:
//
//   if (failed(cudaMalloc(&keys, bytes), "allocating the keys")) return 1;
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

// One step (k, j) of the network, with one thread for each of the `pairs` pairs.
__global__ void run_step(std::int32_t* keys, unsigned pairs, unsigned k, unsigned j) {
  // TODO 1: find this thread's pair and its direction, and swap the two keys if they are out of
  // order. The last block may have more threads than there are pairs.
}

int setup() {
  // TODO 4: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  // TODO 1: copy `input` to the device, launch run_step for each (k, j), and copy to `output`.
  // TODO 2: stop after lab::steps_to_run(size, steps) steps.
  // TODO 3: pad n keys to size = lab::padded_size(n).
  // TODO 4: check every allocation, copy and launch, and free what you allocate.
  // TODO 5: run the steps with a small j in shared memory, many to a launch.
  std::fprintf(stderr, "bitonic_sort is not written yet\n");
  return 1;
}
