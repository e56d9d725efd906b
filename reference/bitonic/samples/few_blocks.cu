// Bad: four blocks do all the work, so most of the GPU stands idle.
#include "host.cuh"

int run_some_steps(std::int32_t* keys, unsigned size, Step step, int /*left*/) {
  run_step<<<4, 1024>>>(keys, size, step);
  return 1;
}
