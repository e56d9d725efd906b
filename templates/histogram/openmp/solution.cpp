// Histogram with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "histogram.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  // TODO 1: clear the bins, and count in a parallel loop, with `atomic`.
  // TODO 4: give each thread bins of its own.
  std::fprintf(stderr, "histogram is not written yet\n");
  return 1;
}
