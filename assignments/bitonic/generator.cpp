// Makes the keys for a case.
#include <algorithm>
#include <array>
#include <limits>

#include "bitonic.hpp"
#include "checker.hpp"

namespace bitonic {
namespace {

Keys make_keys(std::size_t n, const std::string& kind, std::uint64_t seed) {
  auto random = [state = scramble(seed)]() mutable {
    return scramble(state += 0x9E3779B97F4A7C15);
  };
  Keys keys(n);
  for (std::int32_t& key : keys) key = static_cast<std::int32_t>(random());

  constexpr std::int32_t least = std::numeric_limits<std::int32_t>::min();
  constexpr std::int32_t most = std::numeric_limits<std::int32_t>::max();
  if (kind == "extremes") {
    constexpr std::array values{most, least, 0, -1, 1, least + 1, most - 1};
    for (std::size_t i = 0; i < n; i += 2) {
      keys[i] = values.at(i / 2 < values.size() ? i / 2 : random() % values.size());
    }
  } else if (kind == "duplicates") {
    for (std::int32_t& key : keys) key %= 8;
  } else if (kind == "negative") {
    for (std::int32_t& key : keys) key |= least;
  } else if (kind == "equal") {
    std::ranges::fill(keys, static_cast<std::int32_t>(random()));
  } else if (kind == "sorted" || kind == "reversed") {
    keys = sorted(keys);
    if (kind == "reversed") std::ranges::reverse(keys);
  } else if (kind != "uniform") {
    throw std::invalid_argument(
        "keys cannot be " + kind +
        ": use uniform, extremes, duplicates, negative, equal, sorted or reversed");
  }
  return keys;
}

}  // namespace
}  // namespace bitonic

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  constexpr std::size_t most_keys = std::size_t{1} << 26U;
  const auto n = parameters.number<std::size_t>("n");
  const int steps = parameters.number<int>("steps", -1);
  if (n > most_keys) {
    throw std::invalid_argument("n is too large: use at most " + std::to_string(most_keys));
  }
  if (steps >= 0 && n != lab::padded_size(n)) {
    throw std::invalid_argument(
        "n is not a power of two, so steps are not defined: leave them out");
  }

  problem = std::make_unique<bitonic::SortProblem>(
      bitonic::make_keys(n, parameters.text("keys", "uniform"), static_cast<std::uint64_t>(seed)),
      steps);
}
