#include "execution/stopping_rule.hpp"

#include "testing/catch.hpp"

namespace gpulab::execution {

TEST_CASE("A hopeless program is timed three times, though a reference has one slow round",
          "[timing]") {
  const StoppingRule rule{.hopeless = 90};
  const std::vector<Rounds> references{{0.004, 0.030, 0.004}, {0.006, 0.006, 0.006}};
  CHECK(rule.stops({1.1, 0.9, 1.0}, references, 3, 3));
  CHECK_FALSE(rule.stops({1.1, 0.9}, references, 2, 2));
  // One round that is not hopeless beside the slower reference is enough to go on.
  CHECK_FALSE(rule.stops({1.1, 0.5, 1.0}, references, 3, 3));
}

TEST_CASE("A settled mark needs nine rounds, or three slow ones, and an open one needs 21",
          "[timing]") {
  const auto rounds_needed = [](double seconds, bool is_settled) {
    const StoppingRule rule{
        .is_settled = [=](const MedianInterval&, const MedianInterval&) { return is_settled; }};
    Rounds own;
    while (!rule.stops(own, std::vector{own, own}, 0, 0)) own.push_back(seconds);
    return own.size();
  };
  CHECK(rounds_needed(0.01, true) == 9);
  CHECK(rounds_needed(0.3, true) == 3);
  CHECK(rounds_needed(0.01, false) == 21);
}

}  // namespace gpulab::execution
