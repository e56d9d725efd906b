// The sparse product with OpenMP target, version 1: the serial loop, and one directive.
//
// Before: one core summed every row.
// Change: the device shares the rows among its threads. The clauses say what is copied there and
//   back.
// Remaining cost: every product copies the whole matrix again, which takes far longer than the
//   sums.
#include <vector>

#include "spmv.hpp"

namespace {

void multiply(const CsrMatrix& a, const float* x, float* y) {
  // A clause can name only a plain pointer's array.
  const std::uint32_t rows = a.rows;
  const std::uint32_t* row_start = a.row_start;
  const std::uint32_t* column = a.column;
  const float* value = a.value;
#pragma omp target teams distribute parallel for simd map(from : y[0 : rows])                      \
    map(to : row_start[0 : rows + 1], column[0 : a.row_start[rows]], value[0 : a.row_start[rows]], \
            x[0 : a.columns])
  for (std::uint32_t i = 0; i < rows; ++i) {
    float sum = 0;
    for (std::uint32_t e = row_start[i]; e < row_start[i + 1]; ++e) sum += value[e] * x[column[e]];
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
