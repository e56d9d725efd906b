// Another correct style: short and plain. Most of the known mistakes are patches on it.
#include <cstdio>
#include <cstdlib>

#include "pi.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void count(std::uint64_t seed, unsigned points, unsigned* sums) {
  const unsigned t = threadIdx.x;
  const unsigned thread = blockIdx.x * blockDim.x + t;
  unsigned hits = 0;
  for (unsigned j = 0; j < points; ++j) {
    const lab::Counter c = lab::philox({j / 2, 0, thread, 0}, seed);
    hits += j % 2 == 0 ? lab::is_hit(c.c0, c.c1) : lab::is_hit(c.c2, c.c3);
  }
  __shared__ unsigned counts[1024];
  counts[t] = hits;
  __syncthreads();
  for (unsigned stride = 512; stride > 0; stride /= 2) {
    if (t < stride && t + stride < blockDim.x) counts[t] += counts[t + stride];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = counts[0];
}

int setup() {
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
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
  std::uint64_t total = 0;
  for (unsigned block = 0; block < blocks; ++block) total += block_hits[block];
  *total_hits = total;
  return 0;
}
