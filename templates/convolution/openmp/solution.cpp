// Convolution with OpenMP. The milestones of README.md match the TODOs here.
#include <cstdio>

#include "convolution.hpp"

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) {
  // TODO 1: sum the products for each pixel, in a parallel loop over the rows.
  // TODO 2: allow any size, and any radius from 0 to 7.
  // TODO 4: make the innermost loop run along a row, with SIMD.
  std::fprintf(stderr, "convolve is not written yet\n");
  return 1;
}
