// The matrix product with OpenMP, in another style: a row of C is a weighted sum of the rows of B.
#include <algorithm>

#include "matmul.hpp"

int setup() { return 0; }

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
#pragma omp parallel for
  for (std::size_t i = 0; i < m; ++i) {
    float* row = c + (i * n);
    std::fill_n(row, n, 0.0F);
    for (std::size_t p = 0; p < k; ++p) {
      for (std::size_t j = 0; j < n; ++j) row[j] += a[(i * k) + p] * b[(p * n) + j];
    }
  }
  return 0;
}
