// The solution that answers are compared with.
#include <algorithm>

#include "convolution.hpp"

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) {
  const std::int64_t reach = radius;
  for (std::int64_t y = 0; y < height; ++y) {
    float* sums = out + (y * width);
    std::fill_n(sums, width, 0.0F);
    for (std::int64_t j = std::max(-reach, -y); j <= std::min(reach, height - 1 - y); ++j) {
      const float* row = image + ((y + j) * width);
      for (std::int64_t i = -reach; i <= reach; ++i) {
        const float weight = filter[((j + reach) * ((2 * reach) + 1)) + i + reach];
        const std::int64_t end = width - std::max<std::int64_t>(i, 0);
        for (std::int64_t x = std::max<std::int64_t>(-i, 0); x < end; ++x)
          sums[x] += weight * row[x + i];
      }
    }
  }
  return 0;
}
