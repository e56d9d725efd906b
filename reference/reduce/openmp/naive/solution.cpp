// The sum with OpenMP, version 1: an atomic addition for each value.
//
// Before: one core added every value.
// Remaining cost: the threads take turns at one variable, which is slower than one thread alone.
#include "reduce.hpp"

int setup() { return 0; }

void teardown() {}

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  std::int64_t sum = 0;
#pragma omp parallel for
  for (std::size_t i = 0; i < n; ++i) {
#pragma omp atomic
    sum += values[i];
  }
  *total = sum;
  return 0;
}
