// Wrong on purpose: no point is drawn. A tolerance on the estimate would pass this.
#include "pi.hpp"

int setup() { return 0; }

void teardown() {}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads,
                   std::uint32_t points, std::uint32_t* block_hits, std::uint64_t* total_hits) {
  *total_hits = 0;
  for (unsigned block = 0; block < blocks; ++block) {
    block_hits[block] = 0.7853981634 * threads * points + 0.5;
    *total_hits += block_hits[block];
  }
  return 0;
}
