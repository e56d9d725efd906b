// Middling: no shared memory, but a thread takes four keys through two steps in one trip.
#include "host.cuh"

__global__ void run_two_steps(std::int32_t* keys, Step step) {
  const unsigned near = step.j / 2;
  const unsigned four = (blockIdx.x * blockDim.x) + threadIdx.x;
  const unsigned low = (4 * four) - (3 * (four & (near - 1)));
  const bool ascending = (low & step.k) == 0;
  std::int32_t own[4];
  for (unsigned i = 0; i < 4; ++i) own[i] = keys[low + (i * near)];
  order_keys(own[0], own[2], ascending);
  order_keys(own[1], own[3], ascending);
  order_keys(own[0], own[1], ascending);
  order_keys(own[2], own[3], ascending);
  for (unsigned i = 0; i < 4; ++i) keys[low + (i * near)] = own[i];
}

int run_some_steps(std::int32_t* keys, unsigned size, Step step, int left) {
  if (step.j > 1 && left > 1) {
    run_two_steps<<<size / 1024, 256>>>(keys, step);
    return 2;
  }
  run_step<<<size / 512, 256>>>(keys, size, step);
  return 1;
}
