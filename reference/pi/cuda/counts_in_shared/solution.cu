// A first solution: each thread counts in shared memory, and the tree doubles its distance.
#include <cstdio>
#include <cstdlib>

#include "pi.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void count(std::uint64_t seed, unsigned points, unsigned* sums) {
  extern __shared__ unsigned hits[];
  const unsigned t = threadIdx.x;
  const unsigned thread = blockIdx.x * blockDim.x + t;
  hits[t] = 0;
  for (unsigned j = 0; j < points; ++j) {
    const lab::Counter c = lab::philox({j / 2, 0, thread, 0}, seed);
    const unsigned words[4] = {c.c0, c.c1, c.c2, c.c3};
    if (lab::is_hit(words[j % 2 * 2], words[j % 2 * 2 + 1])) ++hits[t];
  }
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    __syncthreads();
    if (t % (2 * distance) == 0 && t + distance < blockDim.x) hits[t] += hits[t + distance];
  }
  if (t == 0) sums[blockIdx.x] = hits[0];
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads,
                   std::uint32_t points, std::uint32_t* block_hits, std::uint64_t* total_hits) {
  unsigned* sums = nullptr;
  check(cudaMalloc(&sums, blocks * sizeof(unsigned)));
  count<<<blocks, threads, threads * sizeof(unsigned)>>>(seed, points, sums);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(block_hits, sums, blocks * sizeof(unsigned), cudaMemcpyDeviceToHost));
  cudaFree(sums);
  *total_hits = 0;
  for (unsigned block = 0; block < blocks; ++block) *total_hits += block_hits[block];
  return 0;
}
