// Bitonic sort with OpenMP. README.md explains the network, and its milestones match the TODOs
// here.
#include <cstdio>

#include "bitonic.hpp"

// One step (k, j) of the network on `size` keys.
void run_step(std::int32_t* keys, std::size_t size, std::size_t k, std::size_t j) {
  // TODO 1: in a parallel loop over the size / 2 pairs, find each pair's keys and direction, and
  // swap the two keys if they are out of order.
}

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  // TODO 1: copy `input`, call run_step for each (k, j), and leave the result in `output`.
  // TODO 2: stop after lab::steps_to_run(size, steps) steps.
  // TODO 3: pad n keys to size = lab::padded_size(n).
  // TODO 4: handle an allocation that fails, and free what you allocate.
  // TODO 5: use SIMD, and run the steps with a small j one tile at a time.
  std::fprintf(stderr, "bitonic_sort is not written yet\n");
  return 1;
}
