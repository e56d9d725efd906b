// The TODOs are the milestones of README.md.
#include <cstdio>

#include "nearest.hpp"

int setup() { return 0; }

void teardown() {}

int nearest_site(const float* points, std::uint32_t n, const float* sites, std::uint32_t m,
                 float* distances) {
  // TODO 1: in a parallel loop over the points, try every site.
  // TODO 3: compare squares, in a SIMD reduction.
  std::fprintf(stderr, "nearest_site is not written yet\n");
  return 1;
}
