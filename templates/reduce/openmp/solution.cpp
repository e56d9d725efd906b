// Reduction with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "reduce.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  // TODO 1: add up the values in a parallel loop, with `atomic`.
  // TODO 2: allow sums that need 64 bits.
  // TODO 4: use a `reduction` in place of `atomic`.
  std::fprintf(stderr, "reduce_sum is not written yet\n");
  return 1;
}
