// The histogram with OpenMP, version 1: an atomic addition for each byte.
//
// Before: one core counted every byte.
// Remaining cost: the cores keep taking the same few cache lines from one another.
#include <algorithm>

#include "histogram.hpp"

int setup() { return 0; }

void teardown() {}

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  std::fill_n(bins, lab::bin_count, 0);
#pragma omp parallel for
  for (std::size_t i = 0; i < n; ++i) {
#pragma omp atomic
    ++bins[bytes[i]];
  }
  return 0;
}
