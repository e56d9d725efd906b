// The scan with OpenMP, version 2: each thread sums its part, and then scans it.
//
// Before: every pass went through the whole array.
// Change: once a thread knows the totals of the parts before its own, it can keep a running sum. So
//   there are 2 n additions in all.
// Barrier: each thread reads the totals that the others wrote.
// Remaining cost: every value is read twice.
#include <omp.h>

#include <numeric>
#include <vector>

#include "scan.hpp"

int setup() { return 0; }

void teardown() {}

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  std::vector<std::uint32_t> totals(static_cast<std::size_t>(omp_get_max_threads()));
#pragma omp parallel
  {
    const auto part = static_cast<std::size_t>(omp_get_thread_num());
    const auto parts = static_cast<std::size_t>(omp_get_num_threads());
    const std::size_t start = n * part / parts;
    const std::size_t end = n * (part + 1) / parts;
    totals[part] = std::accumulate(values + start, values + end, 0U);
#pragma omp barrier
    std::uint32_t sum = std::accumulate(totals.data(), totals.data() + part, 0U);
    for (std::size_t i = start; i < end; ++i) {
      sum += values[i];
      sums[i] = sum;
    }
  }
  return 0;
}
