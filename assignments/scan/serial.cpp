// The solution that answers are compared with.
#include <numeric>

#include "scan.hpp"

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  std::inclusive_scan(values, values + n, sums);
  return 0;
}
