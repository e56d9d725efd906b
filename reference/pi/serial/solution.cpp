// Monte-Carlo pi on one core: the definition, written out.
#include "pi.hpp"

int setup() { return 0; }

void teardown() {}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits) {
  *total_hits = 0;
  for (std::uint32_t block = 0; block < blocks; ++block) {
    std::uint32_t hits = 0;
    for (std::uint32_t thread = 0; thread < threads_per_block; ++thread) {
      for (std::uint32_t j = 0; j < points_per_thread; ++j) {
        const lab::Counter words =
            lab::philox({j / 2, 0, (block * threads_per_block) + thread, 0}, seed);
        if (j % 2 == 0 ? lab::is_hit(words.c0, words.c1) : lab::is_hit(words.c2, words.c3)) ++hits;
      }
    }
    block_hits[block] = hits;
    *total_hits += hits;
  }
  return 0;
}
