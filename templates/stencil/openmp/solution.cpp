// Heat in a box with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "stencil.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps) {
  // TODO 1: update each inner cell in a parallel loop, and copy the faces.
  // TODO 2: allow any number of steps, with a second box, and any size.
  // TODO 3: handle an allocation that fails, and free what you allocate.
  // TODO 4: work a row at a time with SIMD, and keep the second box between calls.
  std::fprintf(stderr, "diffuse is not written yet\n");
  return 1;
}
