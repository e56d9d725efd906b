#include <algorithm>
#include <vector>

#include "bitonic.hpp"

int setup() { return 0; }
void teardown() {}

struct Step {
  std::size_t phase;
  std::size_t distance;
};

static std::vector<Step> schedule(std::size_t length) {
  std::vector<Step> all;
  for (std::size_t phase = 2; phase <= length; phase <<= 1)
    for (std::size_t distance = phase >> 1; distance != 0; distance >>= 1)
      all.push_back({phase, distance});
  return all;
}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  std::vector<std::int32_t> work(input, input + n);
  work.resize(lab::padded_size(n), INT32_MAX);
  std::vector<Step> plan = schedule(work.size());
  if (steps >= 0 && static_cast<std::size_t>(steps) < plan.size()) plan.resize(steps);
  for (const Step step : plan) {
#pragma omp parallel for if (work.size() > 4096)
    for (std::size_t at = 0; at < work.size(); ++at) {
      if ((at & step.distance) != 0) continue;
      const auto [small, large] = std::minmax({work[at], work[at | step.distance]});
      const bool falling = (at & step.phase) != 0;
      work[at] = falling ? large : small;
      work[at | step.distance] = falling ? small : large;
    }
  }
  std::copy_n(work.begin(), n, output);
  return 0;
}
