// Another correct style: short and plain. Most of the known mistakes are patches on it.
#include "pi.hpp"

int setup() { return 0; }

void teardown() {}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads,
                   std::uint32_t points, std::uint32_t* block_hits, std::uint64_t* total_hits) {
#pragma omp parallel for
  for (unsigned block = 0; block < blocks; ++block) {
    unsigned hits = 0;
    for (unsigned t = 0; t < threads; ++t) {
      for (unsigned j = 0; j < points; ++j) {
        const lab::Counter c = lab::philox({j / 2, 0, (block * threads) + t, 0}, seed);
        if (j % 2 == 0 ? lab::is_hit(c.c0, c.c1) : lab::is_hit(c.c2, c.c3)) ++hits;
      }
    }
    block_hits[block] = hits;
  }
  *total_hits = 0;
  for (unsigned block = 0; block < blocks; ++block) *total_hits += block_hits[block];
  return 0;
}
