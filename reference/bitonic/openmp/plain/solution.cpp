// Another correct style: short and plain. Most of the known mistakes are patches on it.

#include <algorithm>
#include <vector>

#include "bitonic.hpp"

int setup() { return 0; }

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  const std::size_t size = lab::padded_size(n);
  std::vector<std::int32_t> keys(size, INT32_MAX);
  std::copy_n(input, n, keys.data());

  int left = lab::steps_to_run(size, steps);
  for (std::size_t k = 2; left > 0; k *= 2) {
    for (std::size_t j = k / 2; j > 0 && left > 0; j /= 2, --left) {
#pragma omp parallel for
      for (std::size_t pair = 0; pair < size / 2; ++pair) {
        const std::size_t low = (2 * pair) - (pair & (j - 1));
        const bool ascending = (low & k) == 0;
        if ((keys[low] > keys[low + j]) == ascending) std::swap(keys[low], keys[low + j]);
      }
    }
  }
  std::copy_n(keys.data(), n, output);
  return 0;
}
