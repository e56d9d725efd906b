// The histogram with OpenMP, version 2: each thread counts into bins of its own.
//
// Before: every count was atomic.
// Change: a reduction over an array gives each thread its own copy, and adds the copies up at the
//   end.
// Remaining cost: a load, an addition and a store for each byte.
#include <algorithm>

#include "histogram.hpp"

int setup() { return 0; }

void teardown() {}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  std::fill_n(bins, lab::bin_count, 0);
#pragma omp parallel for reduction(+ : bins[ : lab::bin_count])
  for (std::size_t i = 0; i < n; ++i) ++bins[bytes[i]];
  return 0;
}
