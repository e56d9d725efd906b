// Wrong on purpose: it compares squares, and then writes the square.
#include <cmath>

#include "nearest.hpp"

int setup() { return 0; }

void teardown() {}

int nearest_site(const float* points, std::uint32_t n, const float* sites, std::uint32_t m,
                 float* distances) {
#pragma omp parallel for
  for (std::size_t i = 0; i < n; ++i) {
    float least = INFINITY;
#pragma omp simd reduction(min : least)
    for (std::size_t j = 0; j < m; ++j) {
      const float dx = sites[2 * j] - points[2 * i];
      const float dy = sites[(2 * j) + 1] - points[(2 * i) + 1];
      const float square = (dx * dx) + (dy * dy);
      least = square < least ? square : least;
    }
    distances[i] = least;
  }
  return 0;
}
