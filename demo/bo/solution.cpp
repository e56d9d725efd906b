#include <utility>
#include <vector>

#include "bitonic.hpp"

int setup() { return 0; }
void teardown() {}

// The flip form: every pair ascends.
static void compare_all(std::vector<std::int32_t>& v, long mask) {
  const long count = static_cast<long>(v.size());
#pragma omp parallel for if (count > 4096)
  for (long me = 0; me < count; me++) {
    const long partner = me ^ mask;
    if (partner > me && v[partner] < v[me]) std::swap(v[me], v[partner]);
  }
}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  std::vector<std::int32_t> v(lab::padded_size(n));
  for (std::size_t i = 0; i < n; i++) v[i] = input[i];
  int done = 0;
  for (long width = 2; width <= static_cast<long>(v.size()) && done != steps; width *= 2) {
    compare_all(v, width - 1);
    done++;
    for (long gap = width / 4; gap >= 1 && done != steps; gap /= 2) {
      compare_all(v, gap);
      done++;
    }
  }
  for (std::size_t i = 0; i < n; i++) output[i] = v[i];
  return 0;
}
