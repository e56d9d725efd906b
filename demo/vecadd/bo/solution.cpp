#include <cstdio>
#include <cstdlib>

#include "vecadd.hpp"

int setup() { return 0; }
void teardown() {}

int vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  if (n == 0) return 0;
  float* buffer = static_cast<float*>(std::malloc(n * sizeof(float)));
  if (buffer == nullptr) {
    std::fprintf(stderr, "malloc failed\n");
    return 1;
  }
#pragma omp parallel for
  for (std::size_t i = 0; i < n; ++i) buffer[i] = a[i] + b[i];
  for (std::size_t i = 0; i < n; ++i) sum[i] = buffer[i];
  return 0;
}
