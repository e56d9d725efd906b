// Middling: the block meets at a counting barrier for every point.
#include "host.cuh"

__global__ void count(std::uint64_t seed, unsigned points, unsigned* sums) {
  const unsigned thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  unsigned hits = 0;
  for (unsigned pair = 0; pair < (points + 1) / 2; ++pair) {
    const unsigned own = hits_of_pair(seed, thread, pair, points);
    hits += __syncthreads_count(own > 0) + __syncthreads_count(own > 1);
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = hits;
}

void add_hits(std::uint64_t seed, unsigned blocks, unsigned threads, unsigned points,
              unsigned* sums) {
  count<<<blocks, threads>>>(seed, points, sums);
}
