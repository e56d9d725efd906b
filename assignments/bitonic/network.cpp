#include "network.hpp"

#include <algorithm>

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

Keys sorted(std::span<const std::int32_t> input) {
  Keys keys(input.begin(), input.end());
  std::ranges::sort(keys);
  return keys;
}

}  // namespace bitonic
