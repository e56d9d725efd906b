// The median of noisy measurements, and how far it can be trusted.
#pragma once

#include <optional>
#include <vector>

#include "model/measurements.hpp"

namespace gpulab::execution {

using model::MedianInterval;

// Uses only the values' order, so it assumes nothing of how they are distributed.
MedianInterval median_interval(std::vector<double> values);

// The interval of a[i] / b[i]. The two values of a pair were measured close together, so whatever
// slowed the machine then slowed both.
MedianInterval ratio_interval(const std::vector<double>& a, const std::vector<double>& b);

// Spearman's rank correlation, in which ties share a rank. Nothing if there are fewer than three
// pairs, or if all of a list's values are equal.
std::optional<double> rank_correlation(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace gpulab::execution
