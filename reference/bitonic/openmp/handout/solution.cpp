// Bitonic sort with OpenMP, version 2: SIMD, and tiles that stay in the cache.
//
// Before: every step walked the whole array, one branchy pair at a time.
// Changes: min and max replace the branch, so that `omp simd` can do several pairs at once. And a
//   step with j below the tile size never leaves its tile, so one thread takes a tile through a
//   whole series of such steps while it sits in the cache.
// Barriers: one after each long step and one after each series of short ones.
// Remaining cost: each long step is still a trip through the whole array.
#include <algorithm>
#include <limits>
#include <vector>

#include "bitonic.hpp"

namespace {

constexpr std::size_t tile_keys = 4096;  // 16 KiB: it fits a core's first-level cache.

// A place in the network.
struct Step {
  std::size_t k = 2;
  std::size_t j = 1;

  [[nodiscard]] Step next() const { return j > 1 ? Step{k, j / 2} : Step{2 * k, k}; }
};

// Leaves the smaller key of each pair in `small` and the larger in `large`.
void order_runs(std::int32_t* small, std::int32_t* large, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t a = small[i];
    const std::int32_t b = large[i];
    small[i] = a < b ? a : b;
    large[i] = a < b ? b : a;
  }
}

// Does `count` neighbouring pairs of a step, starting with the pair whose lower index is `low`.
void order_pairs(std::int32_t* keys, std::size_t low, std::size_t count, Step step) {
  const bool ascending = (low & step.k) == 0;
  order_runs(keys + low + (ascending ? 0 : step.j), keys + low + (ascending ? step.j : 0), count);
}

// With j < 8 the partners share one SIMD register. Making j a constant lets the compiler turn this
// loop into shuffles.
template <unsigned J>
void run_narrow_step(std::int32_t* keys, std::size_t start, Step step) {
  std::int32_t* tile = keys + start;
  const auto first = static_cast<unsigned>(start);
  const auto k = static_cast<unsigned>(step.k);
  for (unsigned group = 0; group < tile_keys / 2 / J; ++group) {
    const bool ascending = ((first + (group * 2 * J)) & k) == 0;
    std::int32_t* low = tile + (std::size_t{group} * 2 * J);
    for (unsigned i = 0; i < J; ++i) {
      const std::int32_t small = std::min(low[i], low[i + J]);
      const std::int32_t large = std::max(low[i], low[i + J]);
      low[i] = ascending ? small : large;
      low[i + J] = ascending ? large : small;
    }
  }
}

void run_short_step(std::int32_t* keys, std::size_t start, Step step) {
  if (step.j == 1) {
    run_narrow_step<1>(keys, start, step);
  } else if (step.j == 2) {
    run_narrow_step<2>(keys, start, step);
  } else if (step.j == 4) {
    run_narrow_step<4>(keys, start, step);
  } else {
    for (std::size_t low = start; low < start + tile_keys; low += 2 * step.j) {
      order_pairs(keys, low, step.j, step);
    }
  }
}

void run_network(std::int32_t* keys, std::size_t size, int steps) {
  // Each thread has its own `step` and `left`, and all of them count alike.
#pragma omp parallel if (size > tile_keys)
  {
    Step step;
    for (int left = steps; left > 0;) {
      if (step.j >= tile_keys) {
#pragma omp for schedule(static)
        for (std::size_t pair = 0; pair < size / 2; pair += tile_keys) {
          order_pairs(keys, (2 * pair) - (pair & (step.j - 1)), tile_keys, step);
        }
        step = step.next();
        --left;
        continue;
      }
      const Step first = step;
      int count = 0;
      for (; left > 0 && step.j < tile_keys; step = step.next(), --left) ++count;
#pragma omp for schedule(static)
      for (std::size_t start = 0; start < size; start += tile_keys) {
        Step now = first;
        for (int i = 0; i < count; ++i, now = now.next()) run_short_step(keys, start, now);
      }
    }
  }
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  const std::size_t size = lab::padded_size(n);
  const int count = lab::steps_to_run(size, steps);
  if (n == size && n >= tile_keys) {
    std::copy_n(input, n, output);
    run_network(output, n, count);
    return 0;
  }
  // Pad to whole tiles. A network for `size` keys never mixes them with the keys beyond.
  // If there is no memory, std::bad_alloc escapes and says so.
  std::vector<std::int32_t> keys(std::max(size, tile_keys),
                                 std::numeric_limits<std::int32_t>::max());
  std::copy_n(input, n, keys.begin());
  run_network(keys.data(), keys.size(), count);
  std::copy_n(keys.begin(), n, output);
  return 0;
}
