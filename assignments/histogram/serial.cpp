// The solution that answers are compared with.
#include <algorithm>

#include "histogram.hpp"

int histogram(const std::uint8_t* bytes, std::size_t n, std::uint32_t* bins) {
  std::fill_n(bins, lab::bin_count, 0);
  for (std::size_t i = 0; i < n; ++i) ++bins[bytes[i]];
  return 0;
}
