// The TODOs are the milestones of README.md.
#include <cstdio>

#include "nearest.hpp"

__global__ void find_nearest(const float2* points, unsigned n, const float2* sites, unsigned m,
                             float* distances) {
  // TODO 1: try every site for this thread's point.
  // TODO 3: compare squares, and load the sites into shared memory a tile at a time.
}

int setup() { return 0; }

void teardown() {}

int nearest_site(const float* points, std::uint32_t n, const float* sites, std::uint32_t m,
                 float* distances) {
  // TODO 1: copy both inputs to the device, launch the kernel, and copy the distances back.
  // TODO 2: check each of those calls, and free what you allocate.
  std::fprintf(stderr, "nearest_site is not written yet\n");
  return 1;
}
