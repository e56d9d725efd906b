// Milestone 1: the points are shared among the threads, and each tries every site.
#include <algorithm>
#include <cmath>

#include "nearest.hpp"

int setup() { return 0; }

void teardown() {}

int nearest_site(const float* points, std::uint32_t n, const float* sites, std::uint32_t m,
                 float* distances) {
#pragma omp parallel for
  for (std::size_t i = 0; i < n; ++i) {
    float least = INFINITY;
    for (std::size_t j = 0; j < m; ++j) {
      least = std::min(least, std::hypot(sites[2 * j] - points[2 * i],
                                         sites[(2 * j) + 1] - points[(2 * i) + 1]));
    }
    distances[i] = least;
  }
  return 0;
}
