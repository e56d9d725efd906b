#include "execution/statistics.hpp"

#include <numeric>

#include "testing/catch.hpp"

namespace gpulab::execution {

TEST_CASE("The median's interval takes the ranks that the sign test gives", "[execution]") {
  const auto [count, low, high] = GENERATE(table<std::size_t, double, double>(
      {{1, 1, 1}, {5, 1, 5}, {8, 1, 8}, {9, 2, 8}, {21, 6, 16}, {100, 40, 61}}));
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1);

  const MedianInterval estimate = median_interval(values);
  CHECK(estimate.median == static_cast<double>(count + 1) / 2);
  CHECK(estimate.low == low);
  CHECK(estimate.high == high);
}

TEST_CASE("A ratio ignores a slow spell that both sides share", "[execution]") {
  const MedianInterval ratio = ratio_interval({2, 20, 200}, {1, 10, 100});
  CHECK(ratio.median == 2);
  CHECK(ratio.relative_half_width() == 0);
}

TEST_CASE("Rank correlation looks only at order, and ties share a rank", "[execution]") {
  CHECK(rank_correlation({1, 2, 3}, {1, 10, 1000}).value_or(0) == Approx(1));
  CHECK(rank_correlation({1, 2, 3, 4}, {1, 3, 2, 4}).value_or(0) == Approx(0.8));
  CHECK(rank_correlation({1, 2, 3}, {7, 5, 5}).value_or(0) == Approx(-0.866025));
  CHECK_FALSE(rank_correlation({1, 2}, {1, 2}));
  CHECK_FALSE(rank_correlation({1, 2, 3}, {4, 4, 4}));
}

}  // namespace gpulab::execution
