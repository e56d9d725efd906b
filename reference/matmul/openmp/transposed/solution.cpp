// The matrix product with OpenMP, in another style: B is turned over first, so that each element of
// C is the dot product of two rows.
#include <vector>

#include "matmul.hpp"

int setup() { return 0; }

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
  std::vector<float> turned(std::size_t{n} * k);
  for (std::size_t p = 0; p < k; ++p) {
    for (std::size_t j = 0; j < n; ++j) turned[(j * k) + p] = b[(p * n) + j];
  }
#pragma omp parallel for
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::size_t p = 0; p < k; ++p) sum += a[(i * k) + p] * turned[(j * k) + p];
      c[(i * n) + j] = sum;
    }
  }
  return 0;
}
