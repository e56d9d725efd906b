// The median of noisy measurements, and how far it can be trusted.
#pragma once

#include <optional>
#include <vector>

namespace gpulab::execution {

struct MedianInterval {
  double median = 0;
  double low = 0;  // A 95% interval for the median; with under 6 values, their range.
  double high = 0;

  [[nodiscard]] double relative_half_width() const { return (high - low) / (2 * median); }
};

// Uses only the values' order, so it assumes nothing of how they are distributed.
MedianInterval median_interval(std::vector<double> values);

// Of a[i] / b[i]. Pairs taken close together share whatever slowed the machine just then.
MedianInterval ratio_interval(const std::vector<double>& a, const std::vector<double>& b);

// Spearman's, in which ties share a rank. Nothing for under three pairs, or if a list is all ties.
std::optional<double> rank_correlation(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace gpulab::execution
