// The solution that answers are compared with.
#include <numeric>

#include "reduce.hpp"

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  *total = std::accumulate(values, values + n, std::int64_t{0});
  return 0;
}
