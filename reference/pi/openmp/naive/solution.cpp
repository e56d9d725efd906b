// Monte-Carlo pi with OpenMP, version 1: share the blocks out.
//
// Before: one core drew every point.
// Change: a point depends only on its counter, so blocks can be drawn in any order, on any core.
//   The reduction clause gives each core a total of its own, and adds those at the end.
// Remaining cost: each counter is scrambled twice, once for each of its points.
#include "pi.hpp"

namespace {

std::uint32_t count_hits(std::uint64_t seed, std::uint32_t thread, std::uint32_t points) {
  std::uint32_t hits = 0;
  for (std::uint32_t j = 0; j < points; ++j) {
    const lab::Counter words = lab::philox({j / 2, 0, thread, 0}, seed);
    if (j % 2 == 0 ? lab::is_hit(words.c0, words.c1) : lab::is_hit(words.c2, words.c3)) ++hits;
  }
  return hits;
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits) {
  std::uint64_t total = 0;
#pragma omp parallel for reduction(+ : total)
  for (std::uint32_t block = 0; block < blocks; ++block) {
    std::uint32_t hits = 0;
    for (std::uint32_t thread = 0; thread < threads_per_block; ++thread) {
      hits += count_hits(seed, (block * threads_per_block) + thread, points_per_thread);
    }
    block_hits[block] = hits;
    total += hits;
  }
  *total_hits = total;
  return 0;
}
