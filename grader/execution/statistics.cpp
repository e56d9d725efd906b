#include "execution/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace gpulab::execution {

MedianInterval median_interval(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::size_t n = values.size();
  // The number of values below the true median is binomially distributed. Drop as many values from
  // each end as leaves at most a 2.5% chance that the median is among the dropped ones.
  std::size_t cut = 0;
  double exactly = std::ldexp(1.0, -static_cast<int>(n));
  for (double at_most = exactly; cut < (n - 1) / 2; ++cut) {
    exactly *= static_cast<double>(n - cut) / static_cast<double>(cut + 1);
    at_most += exactly;
    if (at_most > 0.025) break;
  }
  return {(values[(n - 1) / 2] + values[n / 2]) / 2, values[cut], values[n - 1 - cut]};
}

MedianInterval ratio_interval(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> ratios(std::min(a.size(), b.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] = a[i] / b[i];
  return median_interval(std::move(ratios));
}

std::optional<double> rank_correlation(const std::vector<double>& a, const std::vector<double>& b) {
  // Twice the rank's distance from the middle one.
  const auto centred_rank = [](const std::vector<double>& values, std::size_t i) {
    return static_cast<double>(
        std::ranges::count_if(values, [&](double other) { return other < values[i]; }) -
        std::ranges::count_if(values, [&](double other) { return other > values[i]; }));
  };
  double together = 0;
  double of_a = 0;
  double of_b = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double x = centred_rank(a, i);
    const double y = centred_rank(b, i);
    together += x * y;
    of_a += x * x;
    of_b += y * y;
  }
  if (a.size() < 3 || of_a * of_b == 0) return std::nullopt;
  return together / std::sqrt(of_a * of_b);
}

}  // namespace gpulab::execution
