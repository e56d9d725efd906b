// Reads B as if it were stored column after column.
#include "matmul.hpp"

int setup() { return 0; }

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      float sum = 0;
      for (std::size_t p = 0; p < k; ++p) sum += a[(i * k) + p] * b[(j * k) + p];
      c[(i * n) + j] = sum;
    }
  }
  return 0;
}
