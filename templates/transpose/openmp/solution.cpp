// Matrix transpose with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "transpose.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  // TODO 1: move each element, in a parallel loop over the rows.
  // TODO 2: allow any number of rows and of columns, 0 included.
  // TODO 4: move one tile of 32 by 32 at a time, through a local array.
  std::fprintf(stderr, "transpose is not written yet\n");
  return 1;
}
