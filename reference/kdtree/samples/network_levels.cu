// Bad: a sorting network for each level, with a launch for every step.
#include <bit>

#include "host.cuh"

// Every comparison is ascending, so keys past the end would never move and need not exist.
__global__ void run_step(Pairs pairs, unsigned n, unsigned j, unsigned flipped_bits) {
  const unsigned pair = (blockIdx.x * blockDim.x) + threadIdx.x;
  const unsigned low = (2 * pair) - (pair & (j - 1));
  const unsigned high = low ^ flipped_bits;
  if (high >= n || pairs.keys[low] <= pairs.keys[high]) return;
  const std::uint64_t key = pairs.keys[low];
  pairs.keys[low] = pairs.keys[high];
  pairs.keys[high] = key;
  const unsigned point = pairs.order[low];
  pairs.order[low] = pairs.order[high];
  pairs.order[high] = point;
}

bool sort_pairs(Pairs pairs, unsigned n) {
  const unsigned blocks = blocks_for(std::bit_ceil(n) / 2);
  for (unsigned half = 1; half < n; half *= 2) {
    run_step<<<blocks, 256>>>(pairs, n, half, (2 * half) - 1);
    for (unsigned j = half / 2; j > 0; j /= 2) run_step<<<blocks, 256>>>(pairs, n, j, j);
  }
  return false;
}
