// The sparse product with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "spmv.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) {
  // TODO 1: sum each row, in a parallel loop.
  // TODO 2: allow for empty rows, for no rows, and for a matrix that is not square.
  // TODO 3: feed each product into the next.
  // TODO 4: handle an allocation that fails, and free what you allocate.
  // TODO 5: give each thread the same number of entries, and keep several partial sums of a row.
  std::fprintf(stderr, "spmv is not written yet\n");
  return 1;
}
