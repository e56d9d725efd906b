// Decides when a submission has been timed for long enough.
#pragma once

#include <chrono>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "execution/statistics.hpp"

namespace gpulab::execution {

// A call this long hardly varies, so few are needed.
constexpr double slow_call_seconds = 0.25;

using Rounds = std::vector<double>;  // One program's time in each round, in seconds.

struct StoppingRule {
  std::size_t least_rounds = 21;
  std::size_t most_rounds = 201;
  // If one submission's share of the time passes this, three rounds are enough.
  double most_seconds = 12;
  double enough_seconds = 12;  // If the whole series passes this, `least_rounds` are enough.
  // Stop when the interval of a submission's time over the first reference's has this half-width.
  double tight = 0.01;
  // Three rounds are enough if each took this many times the slowest reference's median.
  double hopeless = INFINITY;
  // Given the times of a submission and of the second reference, each over that of the first:
  // whether more rounds could not change its mark. If so, `settled_rounds` are enough.
  std::function<bool(const MedianInterval& own, const MedianInterval& second)> is_settled;
  std::size_t settled_rounds = 9;
  std::chrono::seconds patience{0};  // How long to wait for idle cores before the first round.

  // `own_seconds` is the submission's share of `all_seconds`, the time that the series has taken.
  [[nodiscard]] bool stops(const Rounds& own, std::span<const Rounds> references,
                           double own_seconds, double all_seconds) const;
};

}  // namespace gpulab::execution
