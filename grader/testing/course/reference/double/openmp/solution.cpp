// Tests put their own CHECK in front of this file, to try each style of handling errors.
// NOLINTBEGIN: written as students write.
#include <cstdio>
#include <cstdlib>

#include "double.hpp"

#ifndef CHECK
#define CHECK(ok) \
  if (!(ok)) goto fail
#endif

int setup() { return 0; }

void teardown() {}

int double_all(const float* input, float* output, std::size_t n) {
  float* volatile doubled = nullptr;
  CHECK(doubled = static_cast<float*>(std::malloc((n + 1) * sizeof(float))));
#pragma omp parallel for
  for (std::size_t i = 0; i < n; ++i) doubled[i] = 2 * input[i];
  for (std::size_t i = 0; i < n; ++i) output[i] = doubled[i];
  std::free(doubled);
  return 0;
fail:
  std::fputs("a call failed\n", stderr);
  return 1;
}
// NOLINTEND
