// The matrix product with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "matmul.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
  // TODO 1: sum each element of C, in a parallel loop.
  // TODO 2: allow m, n and k to differ, and to be 0.
  // TODO 3: handle an allocation that fails, and free what you allocate.
  // TODO 4: work on 16 columns of B at a time, so that they stay in the cache.
  // TODO 4, second step: sum several rows of C at once, with SIMD.
  std::fprintf(stderr, "matmul is not written yet\n");
  return 1;
}
