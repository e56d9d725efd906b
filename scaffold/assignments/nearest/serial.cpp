// The answer that submissions are compared with. It need not work as they do: it runs in every
// round of timing, so it looks only at sites whose x is near enough.
#include <algorithm>
#include <cmath>
#include <vector>

#include "nearest.hpp"

int nearest_site(const float* points, std::uint32_t n, const float* sites, std::uint32_t m,
                 float* distances) {
  using Point = std::pair<double, double>;
  std::vector<Point> by_x(m);
  for (std::size_t j = 0; j < m; ++j) by_x[j] = {sites[2 * j], sites[(2 * j) + 1]};
  std::ranges::sort(by_x);

  for (std::size_t i = 0; i < n; ++i) {
    const Point point{points[2 * i], points[(2 * i) + 1]};
    double least = INFINITY;  // Squared.
    const auto is_too_far = [&](const Point& site) {
      const double dx = site.first - point.first;
      const double dy = site.second - point.second;
      least = std::min(least, (dx * dx) + (dy * dy));
      return dx * dx > least;
    };
    const auto start = std::ranges::lower_bound(by_x, point);
    for (auto right = start; right != by_x.end() && !is_too_far(*right);) ++right;
    for (auto left = start; left != by_x.begin() && !is_too_far(*(left - 1));) --left;
    distances[i] = static_cast<float>(std::sqrt(least));
  }
  return 0;
}
