// For CUDA solutions. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>

// Says what went wrong, so that the caller only has to give up:
//
//   if (failed(cudaMalloc(&memory, bytes), "allocating")) return 1;
inline bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}
