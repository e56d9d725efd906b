// The matrix product with OpenMP target, version 1: the serial loops, and one directive.
//
// Before: one core worked out every element.
// Change: the two outer loops become one, whose iterations the device shares among its threads. The
//   clauses say what is copied there and back.
// Remaining cost: two loads for every multiply-add.
#include "matmul.hpp"

int setup() { return 0; }

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
  if (m == 0 || n == 0) return 0;
  [[maybe_unused]] const std::size_t a_count = std::size_t{m} * k;
  [[maybe_unused]] const std::size_t b_count = std::size_t{k} * n;
  [[maybe_unused]] const std::size_t c_count = std::size_t{m} * n;
#pragma omp target teams distribute parallel for simd collapse(2) \
    map(to : a[0 : a_count], b[0 : b_count]) map(from : c[0 : c_count])
  for (std::uint32_t i = 0; i < m; ++i) {
    for (std::uint32_t j = 0; j < n; ++j) {
      float sum = 0;
      for (std::uint32_t p = 0; p < k; ++p) sum += a[(i * k) + p] * b[(p * n) + j];
      c[(i * n) + j] = sum;
    }
  }
  return 0;
}
