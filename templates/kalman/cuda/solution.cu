// Kalman updates with CUDA. The milestones of README.md match the TODOs here.
#include <cuda_runtime.h>

#include <cstdio>

#include "kalman.hpp"

// Says what went wrong, so that the caller only has to give up:
//
//   if (failed(cudaMalloc(&memory, bytes), "allocating")) return 1;
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

__global__ void update_all(Track* tracks, const Hit* hits, float* chi2, unsigned n) {
  // TODO 1: call lab::update on one track, and store what it gives.
  // TODO 4: use a thread for each track. The last block may have threads to spare.
}

int setup() {
  // TODO 3: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int kalman_update(const Track* tracks, const Hit* hits, Track* updated, float* chi2,
                  std::uint32_t n) {
  // TODO 1: for each track in turn, copy it and its hit to the device, launch one thread, and copy
  // the results back.
  // TODO 2: allow for any n, 0 included.
  // TODO 3: check every allocation, copy and launch, and free what you allocate.
  // TODO 4: copy and launch once for the whole batch, and keep your buffers between calls.
  std::fprintf(stderr, "kalman_update is not written yet\n");
  return 1;
}
