// Bitonic sort on one core: the network exactly as the hand-out draws it.
//
// Phase k leaves sorted runs of k keys that point up and down in turn, so that two neighbours form
// one bitonic run for the next phase. Within a phase, step j compares keys that lie j apart.
// Every other version in this folder does these same comparisons in another order.
#include <algorithm>
#include <limits>
#include <vector>

#include "bitonic.hpp"

namespace {

void run_step(std::vector<std::int32_t>& keys, std::size_t k, std::size_t j) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::size_t partner = i ^ j;
    if (partner < i) continue;  // The lower index does the pair's work.
    const bool ascending = (i & k) == 0;
    if ((keys[i] > keys[partner]) == ascending) std::swap(keys[i], keys[partner]);
  }
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  // The largest key is a safe padding: it sorts to the end, and a real key equal to it cannot be
  // told from it. If there is no memory, std::bad_alloc escapes and says so.
  std::vector<std::int32_t> keys(lab::padded_size(n), std::numeric_limits<std::int32_t>::max());
  std::copy_n(input, n, keys.begin());

  int left = lab::steps_to_run(keys.size(), steps);
  for (std::size_t k = 2; left > 0; k *= 2) {
    for (std::size_t j = k / 2; j > 0 && left > 0; j /= 2, --left) run_step(keys, k, j);
  }
  std::copy_n(keys.begin(), n, output);
  return 0;
}
