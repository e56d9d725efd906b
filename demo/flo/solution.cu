#include <iostream>

#include "bitonic.hpp"

// One thread for each key. A thread looks at its partner's key, and keeps one of the two.
__global__ void exchange(const int* from, int* to, size_t known, size_t k, size_t j) {
  __shared__ int seen[128];
  const size_t me = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int mine = me < known ? from[me] : INT32_MAX;
  seen[threadIdx.x] = mine;
  int theirs = INT32_MAX;
  if (j < blockDim.x) {
    theirs = seen[threadIdx.x ^ j];
  } else if ((me ^ j) < known) {
    theirs = from[me ^ j];
  }
  to[me] = !(me & j) == !(me & k) ? min(mine, theirs) : max(mine, theirs);
}

static int complain() {
  std::cerr << "CUDA failed: " << cudaGetErrorName(cudaGetLastError()) << std::endl;
  return 1;
}

int setup() { return cudaFree(nullptr) ? complain() : 0; }
void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  if (!n) return 0;
  const size_t all = lab::padded_size(n);
  int* both;
  if (cudaMalloc(&both, 2 * all * sizeof *both)) return complain();
  if (cudaMemcpy(both, input, n * sizeof *both, cudaMemcpyDefault)) return complain();
  const int threads = all < 128 ? all : 128;
  int turn = 0;
  for (size_t k = 2; k <= all; k *= 2)
    for (size_t j = k / 2; j && turn != steps; j /= 2, turn++)
      exchange<<<all / threads, threads>>>(both + turn % 2 * all, both + (1 - turn % 2) * all,
                                           turn ? all : n, k, j);
  if (cudaMemcpy(output, both + turn % 2 * all, n * sizeof *both, cudaMemcpyDefault))
    return complain();
  cudaFree(both);
  return 0;
}
