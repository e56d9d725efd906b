// Vector addition with OpenMP: the iterations do not depend on one another, so threads can share
// them.
//
// Before: one core added every pair.
// Remaining cost: fetching the three arrays from memory.
#include "vecadd.hpp"

int setup() { return 0; }

void teardown() {}

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
#pragma omp parallel for
  for (std::size_t i = 0; i < n; ++i) sum[i] = a[i] + b[i];
  return 0;
}
