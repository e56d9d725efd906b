// Bad: tiles in shared memory, but each thread's 32 neighbouring keys put a warp on one bank.
#include "host.cuh"

constexpr unsigned block_threads = 128;
constexpr unsigned pairs_each = 16;
constexpr unsigned tile_keys = 2 * pairs_each * block_threads;

__global__ void run_in_tiles(std::int32_t* keys, Step step, int count) {
  __shared__ std::int32_t tile[tile_keys];
  const unsigned start = blockIdx.x * tile_keys;
  for (unsigned i = threadIdx.x; i < tile_keys; i += block_threads) tile[i] = keys[start + i];
  for (; count > 0; --count, step = step.next()) {
    __syncthreads();  // Other threads loaded these pairs, or wrote them in the last step.
    for (unsigned own = 0; own < pairs_each; ++own) {
      const unsigned low = step.low_of((threadIdx.x * pairs_each) + own);
      order_keys(tile[low], tile[low + step.j], ((start + low) & step.k) == 0);
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < tile_keys; i += block_threads) keys[start + i] = tile[i];
}

int run_some_steps(std::int32_t* keys, unsigned size, Step step, int left) {
  if (const int count = step.count_within(tile_keys, left); count > 0) {
    run_in_tiles<<<size / tile_keys, block_threads>>>(keys, step, count);
    return count;
  }
  run_step<<<size / 512, 256>>>(keys, size, step);
  return 1;
}
