// The sparse product with OpenMP, version 1: as many rows for each thread.
//
// Before: one core summed every row.
// Change: rows do not depend on one another, so threads share them out with no lock.
// Barrier: the end of the loop, because the next product reads all of this one's result.
// Remaining cost: in a skewed matrix the first thread has most of the entries, and the others wait.
//   And each add waits for the one before.
#include <vector>

#include "spmv.hpp"

namespace {

void multiply(const CsrMatrix& a, const float* x, float* y) {
#pragma omp parallel for schedule(static)
  for (std::uint32_t i = 0; i < a.rows; ++i) {
    float sum = 0;
    for (std::uint32_t e = a.row_start[i]; e < a.row_start[i + 1]; ++e)
      sum += a.value[e] * x[a.column[e]];
    y[i] = sum;
  }
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) {
  // Two arrays take turns, in such a way that the last product lands in y. If there is no memory,
  // std::bad_alloc escapes and says so.
  std::vector<float> spare(products > 1 ? a.rows : 0);
  for (std::uint32_t left = products; left > 0; --left) {
    float* to = left % 2 == 1 ? y : spare.data();
    multiply(a, x, to);
    x = to;
  }
  return 0;
}
