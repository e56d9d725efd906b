// Bad: each thread takes sixteen neighbouring pairs, so a warp's loads lie far apart.
#include "host.cuh"

constexpr unsigned pairs_each = 16;

__global__ void run_chunks(std::int32_t* keys, Step step) {
  const unsigned first = ((blockIdx.x * blockDim.x) + threadIdx.x) * pairs_each;
  for (unsigned pair = first; pair < first + pairs_each; ++pair) {
    const unsigned low = step.low_of(pair);
    order_keys(keys[low], keys[low + step.j], (low & step.k) == 0);
  }
}

int run_some_steps(std::int32_t* keys, unsigned size, Step step, int /*left*/) {
  run_chunks<<<size / 2 / pairs_each / 128, 128>>>(keys, step);
  return 1;
}
