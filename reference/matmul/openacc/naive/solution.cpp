// The matrix product with OpenACC, version 1: the serial loops, and one directive.
//
// Before: one core worked out every element.
// Change: the device shares the rows of C among its threads. The clauses say what is copied there
//   and back.
// Remaining cost: only as many threads as rows, whose numbers of A lie a row apart, and two loads
//   for every multiply-add.
#include "matmul.hpp"

int setup() { return 0; }

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
  if (m == 0 || n == 0) return 0;
  [[maybe_unused]] const std::size_t a_count = std::size_t{m} * k;
  [[maybe_unused]] const std::size_t b_count = std::size_t{k} * n;
  [[maybe_unused]] const std::size_t c_count = std::size_t{m} * n;
#pragma acc parallel loop gang vector copyin(a[0 : a_count], b[0 : b_count]) copyout(c[0 : c_count])
  for (std::uint32_t i = 0; i < m; ++i) {
    for (std::uint32_t j = 0; j < n; ++j) {
      float sum = 0;
      for (std::uint32_t p = 0; p < k; ++p) sum += a[(i * k) + p] * b[(p * n) + j];
      c[(i * n) + j] = sum;
    }
  }
  return 0;
}
