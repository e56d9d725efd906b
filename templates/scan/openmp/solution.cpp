// Prefix sums with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "scan.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  // TODO 1: run a parallel pass for each distance, between `sums` and a second array.
  // TODO 2: allow any n, 0 and 1 included.
  // TODO 3: handle an allocation that fails, and free what you allocate.
  // TODO 4: have each thread sum its part, and then scan it.
  std::fprintf(stderr, "inclusive_scan is not written yet\n");
  return 1;
}
