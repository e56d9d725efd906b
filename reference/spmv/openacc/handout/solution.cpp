// The sparse product with OpenACC, version 2: the data stays on the device.
//
// Before: every product copied the matrix and both vectors.
// Change: a data region around the products copies each array once. Inside it, the loop's clauses
//   find their arrays already there, and copy nothing. On the host there is nothing to gain.
// Remaining cost: a thread for each row, however long.
#include <vector>

#include "spmv.hpp"

namespace {

void multiply(const CsrMatrix& a, const float* x, float* y) {
  // A clause can name only a plain pointer's array.
  const std::uint32_t rows = a.rows;
  const std::uint32_t* row_start = a.row_start;
  const std::uint32_t* column = a.column;
  const float* value = a.value;
#pragma acc parallel loop gang vector copyout(y[0 : rows])                                       \
    copyin(row_start[0 : rows + 1], column[0 : a.row_start[rows]], value[0 : a.row_start[rows]], \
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
  float* other = spare.data();
  [[maybe_unused]] const std::size_t others = spare.size();
  // A clause can name only a plain pointer's array.
  [[maybe_unused]] const std::uint32_t rows = a.rows;
  [[maybe_unused]] const std::uint32_t* row_start = a.row_start;
  [[maybe_unused]] const std::uint32_t* column = a.column;
  [[maybe_unused]] const float* value = a.value;
#pragma acc data copyout(y[0 : rows]) create(other[0 : others])                                  \
    copyin(row_start[0 : rows + 1], column[0 : a.row_start[rows]], value[0 : a.row_start[rows]], \
           x[0 : a.columns])
  {
    const float* from = x;
    for (std::uint32_t left = products; left > 0; --left) {
      float* to = left % 2 == 1 ? y : other;
      multiply(a, from, to);
      from = to;
    }
  }
  return 0;
}
