// A yardstick for `gpulab bench`, not a solution: the standard library's sort, on one core.
#include <algorithm>

#include "bitonic.hpp"

int setup() { return 0; }

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int /*steps*/) {
  std::copy_n(input, n, output);
  std::sort(output, output + n);
  return 0;
}
