// Vector addition with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "vecadd.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  // TODO 1: add the pairs in a loop.
  // TODO 4: share the loop among threads.
  std::fprintf(stderr, "vector_add is not written yet\n");
  return 1;
}
