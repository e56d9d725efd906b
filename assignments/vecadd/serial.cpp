// The solution that answers are compared with.
#include "vecadd.hpp"

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) sum[i] = a[i] + b[i];
  return 0;
}
