#include "trial/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace gpulab::trial {

Estimate estimate_median(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::size_t n = values.size();
  // How many values lie below the true median is binomial. Cut as many from each end as leaves at
  // most a 2.5% chance that the median is among them.
  std::size_t cut = 0;
  double exactly = std::ldexp(1.0, -static_cast<int>(n));
  for (double at_most = exactly; cut < (n - 1) / 2; ++cut) {
    exactly *= static_cast<double>(n - cut) / static_cast<double>(cut + 1);
    at_most += exactly;
    if (at_most > 0.025) break;
  }
  return {(values[(n - 1) / 2] + values[n / 2]) / 2, values[cut], values[n - 1 - cut]};
}

Estimate estimate_ratio(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> ratios(std::min(a.size(), b.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] = a[i] / b[i];
  return estimate_median(std::move(ratios));
}

}  // namespace gpulab::trial
