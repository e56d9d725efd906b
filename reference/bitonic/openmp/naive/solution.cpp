// Bitonic sort with OpenMP, version 1: one parallel loop per step.
//
// Before: one core ran the whole network.
// Change: the pairs of a step are disjoint, so threads can share them out with no lock.
// Barrier: the end of each parallel loop, because the next step reads what other threads wrote.
// Remaining cost: one pair at a time, a branch that random keys make unpredictable, and a trip
//   through the whole array for every step.
#include <algorithm>
#include <limits>
#include <vector>

#include "bitonic.hpp"

namespace {

void run_step(std::int32_t* keys, std::size_t size, std::size_t k, std::size_t j) {
#pragma omp parallel for schedule(static)
  for (std::size_t pair = 0; pair < size / 2; ++pair) {
    // Insert a zero at bit j of the pair's number to get its lower index.
    const std::size_t low = (2 * pair) - (pair & (j - 1));
    const bool ascending = (low & k) == 0;
    if ((keys[low] > keys[low + j]) == ascending) std::swap(keys[low], keys[low + j]);
  }
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  // If there is no memory, std::bad_alloc escapes and says so.
  std::vector<std::int32_t> keys(lab::padded_size(n), std::numeric_limits<std::int32_t>::max());
  std::copy_n(input, n, keys.begin());

  int left = lab::steps_to_run(keys.size(), steps);
  for (std::size_t k = 2; left > 0; k *= 2) {
    for (std::size_t j = k / 2; j > 0 && left > 0; j /= 2, --left) {
      run_step(keys.data(), keys.size(), k, j);
    }
  }
  std::copy_n(keys.begin(), n, output);
  return 0;
}
