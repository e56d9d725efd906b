// Bad: a block has only eight threads, which stand in for all of the caller's.
#include "host.cuh"

__global__ void count(std::uint64_t seed, unsigned threads, unsigned points, unsigned* sums) {
  unsigned hits = 0;
  for (unsigned t = threadIdx.x; t < threads; t += blockDim.x) {
    for (unsigned pair = 0; pair < (points + 1) / 2; ++pair) {
      hits += hits_of_pair(seed, (blockIdx.x * threads) + t, pair, points);
    }
  }
  atomicAdd(&sums[blockIdx.x], hits);
}

void add_hits(std::uint64_t seed, unsigned blocks, unsigned threads, unsigned points,
              unsigned* sums) {
  count<<<blocks, 8>>>(seed, threads, points, sums);
}
