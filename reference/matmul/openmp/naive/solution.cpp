// The matrix product with OpenMP, version 1: the rows of C, shared among threads.
//
// Before: one core worked out every element.
// Change: no two elements of C depend on each other, so threads take rows with no lock.
// Barrier: the end of the loop.
// Remaining cost: the inner loop walks down a column of B, a cache line for every number, and each
//   add waits for the one before.
#include "matmul.hpp"

int setup() { return 0; }

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      float sum = 0;
      for (std::size_t p = 0; p < k; ++p) sum += a[(i * k) + p] * b[(p * n) + j];
      c[(i * n) + j] = sum;
    }
  }
  return 0;
}
