#include "network.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bitonic {

Step step_number(int number) {
  Step step;
  while (--number > 0) step = step.j > 1 ? Step{step.k, step.j / 2} : Step{2 * step.k, step.k};
  return step;
}

void run_step(Keys& keys, Step step, Form form) {
  const std::size_t mask = form == Form::flip && step.j == step.k / 2 ? step.k - 1 : step.j;
  for (std::size_t pair = 0; pair < keys.size() / 2; ++pair) {
    const std::size_t low = (2 * pair) - (pair & (step.j - 1));
    const std::int32_t small = std::min(keys[low], keys[low ^ mask]);
    const std::int32_t large = std::max(keys[low], keys[low ^ mask]);
    const bool ascending = form == Form::flip || (low & step.k) == 0;
    keys[low] = ascending ? small : large;
    keys[low ^ mask] = ascending ? large : small;
  }
}

// A radix sort, because every timed call is checked and std::sort would take most of the time.
Keys sorted(std::span<const std::int32_t> input) {
  constexpr unsigned digit_bits = 11;
  Keys keys(input.begin(), input.end());
  Keys moved(keys.size());
  for (unsigned shift = 0; shift < 32; shift += digit_bits) {
    const auto digit = [shift](std::int32_t key) {
      return ((static_cast<std::uint32_t>(key) ^ 0x80000000U) >> shift) & ((1U << digit_bits) - 1);
    };
    std::vector<std::size_t> starts(1U << digit_bits);
    for (const std::int32_t key : keys) ++starts[digit(key)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const std::int32_t key : keys) moved[starts[digit(key)]++] = key;
    std::swap(keys, moved);
  }
  return keys;
}

}  // namespace bitonic
