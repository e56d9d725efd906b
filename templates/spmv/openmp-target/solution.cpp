// The sparse product with OpenMP target. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "spmv.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) {
  // TODO 1: put the loop over the rows under the directive below. Its clauses must name the three
  // arrays of `a`, through pointers of your own.
  // TODO 2: allow for empty rows and for no rows.
  // TODO 3: feed each product into the next.
  // TODO 5: keep the matrix and the vectors on the device from the first product to the last.
#pragma omp target
  {
  }
  std::fprintf(stderr, "spmv is not written yet\n");
  return 1;
}
