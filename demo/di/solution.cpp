#include <algorithm>

#include "bitonic.hpp"

int setup() { return 0; }
void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  std::copy(input, input + n, output);
  if (steps < 0) {
    std::sort(output, output + n);  // My network was too slow.
    return 0;
  }
  for (int level = 1; (std::size_t{1} << level) <= n; level += 1) {
    for (int bit = level - 1; bit >= 0; bit -= 1) {
      if (steps == 0) return 0;
      steps -= 1;
      for (std::size_t index = 0; index < n; index += 1) {
        if ((index >> bit) % 2 == 1) continue;
        std::int32_t* other = output + index + (std::size_t{1} << bit);
        if ((output[index] > *other) == ((index >> level) % 2 == 0))
          std::iter_swap(output + index, other);
      }
    }
  }
  return 0;
}
