#include "network.hpp"

#include <algorithm>
#include <numeric>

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

// A radix sort, a byte at a time. On the large cases std::sort takes several times as long.
Keys sorted(std::span<const std::int32_t> input) {
  Keys keys(input.begin(), input.end());
  Keys moved(keys.size());
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const auto byte_of = [&](std::int32_t key) {
      return ((static_cast<std::uint32_t>(key) ^ 0x80000000U) >> shift) & 0xFFU;
    };
    std::vector<std::size_t> places(256);
    for (const std::int32_t key : keys) ++places[byte_of(key)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    for (const std::int32_t key : keys) moved[places[byte_of(key)]++] = key;
    keys.swap(moved);
  }
  return keys;
}

}  // namespace bitonic
