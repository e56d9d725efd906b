// All four words are used, with a test inside the loop and a new buffer in each call.
#include <cstdio>
#include <cstdlib>

#include "pi.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void count(std::uint64_t seed, unsigned points, unsigned* sums) {
  __shared__ unsigned block_sum;
  const unsigned t = threadIdx.x;
  const unsigned thread = blockIdx.x * blockDim.x + t;
  if (t == 0) block_sum = 0;
  __syncthreads();
  unsigned hits = 0;
  for (unsigned j = 0; j < points; j += 2) {
    const lab::Counter c = lab::philox({j / 2, 0, thread, 0}, seed);
    hits += lab::is_hit(c.c0, c.c1);
    if (j + 1 < points) hits += lab::is_hit(c.c2, c.c3);
  }
  atomicAdd(&block_sum, hits);
  __syncthreads();
  if (t == 0) sums[blockIdx.x] = block_sum;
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
  count<<<blocks, threads>>>(seed, points, sums);
  check(cudaGetLastError());
  check(cudaMemcpy(block_hits, sums, blocks * sizeof(unsigned), cudaMemcpyDeviceToHost));
  cudaFree(sums);
  *total_hits = 0;
  for (unsigned block = 0; block < blocks; ++block) *total_hits += block_hits[block];
  return 0;
}
