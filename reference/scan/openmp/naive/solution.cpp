// The scan with OpenMP, version 1: each pass doubles the distance that a sum reaches back.
//
// Before: one core kept a running sum.
// Change: a pass reads one array and writes another, so its iterations are independent.
// Remaining cost: n additions in each of log2(n) passes, where one core needs n in all.
#include <algorithm>
#include <vector>

#include "scan.hpp"

int setup() { return 0; }

void teardown() {}

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  // If the allocation fails, the exception ends the program with a message.
  std::vector<std::uint32_t> spare(values, values + n);
  std::uint32_t* from = spare.data();
  std::uint32_t* to = sums;
  for (std::size_t distance = 1; distance < n; distance *= 2) {
#pragma omp parallel for
    for (std::size_t i = 0; i < n; ++i) to[i] = from[i] + (i >= distance ? from[i - distance] : 0);
    std::swap(from, to);
  }
  if (from != sums) std::copy_n(from, n, sums);
  return 0;
}
