// The sum with OpenMP, version 2: a reduction.
//
// Before: every addition was atomic.
// Change: `reduction` gives each thread a sum of its own, and adds those up once, at the end.
// Remaining cost: reading each value once.
#include "reduce.hpp"

int setup() { return 0; }

void teardown() {}

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  std::int64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (std::size_t i = 0; i < n; ++i) sum += values[i];
  *total = sum;
  return 0;
}
