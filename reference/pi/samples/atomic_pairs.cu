// Bad: every pair of points goes straight to its block's sum in global memory.
#include "host.cuh"

__global__ void count(std::uint64_t seed, unsigned points, unsigned* sums) {
  const unsigned thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  for (unsigned pair = 0; pair < (points + 1) / 2; ++pair) {
    atomicAdd(&sums[blockIdx.x], hits_of_pair(seed, thread, pair, points));
  }
}

void add_hits(std::uint64_t seed, unsigned blocks, unsigned threads, unsigned points,
              unsigned* sums) {
  count<<<blocks, threads>>>(seed, points, sums);
}
