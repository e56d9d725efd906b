// Middling: steps within a warp use shuffles, and all the others go through global memory.
#include "host.cuh"

__global__ void run_in_warps(std::int32_t* keys, Step step, int count) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  std::int32_t key = keys[i];
  for (; count > 0; --count, step = step.next()) {
    const std::int32_t other = __shfl_xor_sync(~0U, key, static_cast<int>(step.j));
    const bool takes_least = ((i & step.j) == 0) == ((i & step.k) == 0);
    key = takes_least ? min(key, other) : max(key, other);
  }
  keys[i] = key;
}

int run_some_steps(std::int32_t* keys, unsigned size, Step step, int left) {
  if (const int count = step.count_within(32, left); count > 0) {
    run_in_warps<<<size / 256, 256>>>(keys, step, count);
    return count;
  }
  run_step<<<size / 512, 256>>>(keys, size, step);
  return 1;
}
