// The convolution with OpenMP, version 1: the threads share the rows, and sum one pixel at a time.
//
// Before: one core worked out every pixel.
// Remaining cost: each product has a test of the edges, and waits for the addition before it.
#include "convolution.hpp"

int setup() { return 0; }

void teardown() {}

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) {
  const std::int64_t taps = (2 * radius) + 1;
#pragma omp parallel for
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      float sum = 0;
      for (std::int64_t j = 0; j < taps; ++j) {
        for (std::int64_t i = 0; i < taps; ++i) {
          const std::int64_t from_x = x + i - radius;
          const std::int64_t from_y = y + j - radius;
          const bool is_inside = from_x >= 0 && from_x < width && from_y >= 0 && from_y < height;
          if (is_inside) sum += filter[(j * taps) + i] * image[(from_y * width) + from_x];
        }
      }
      out[(y * width) + x] = sum;
    }
  }
  return 0;
}
