// Monte-Carlo pi with OpenMP, version 2: two points for each counter, and many counters at once.
//
// Before: half of the generator's output was thrown away, and SIMD was left to the compiler.
// Changes: both points of a counter are used. And the counters do not depend on one another, so
//   each lane of a vector can take one, as each thread of a warp does on a GPU.
// Remaining cost: the generator's twenty multiplications for each counter.
#include "pi.hpp"

namespace {

// In a function of its own, since a struct that is declared in a SIMD loop is kept in memory.
inline std::uint32_t hits_of_pair(std::uint64_t seed, std::uint32_t thread, std::uint32_t pair) {
  const lab::Counter words = lab::philox({pair, 0, thread, 0}, seed);
  return static_cast<std::uint32_t>(lab::is_hit(words.c0, words.c1)) +
         static_cast<std::uint32_t>(lab::is_hit(words.c2, words.c3));
}

std::uint32_t count_hits(std::uint64_t seed, std::uint32_t thread, std::uint32_t points) {
  std::uint32_t hits = 0;
#pragma omp simd reduction(+ : hits)
  for (std::uint32_t pair = 0; pair < points / 2; ++pair) hits += hits_of_pair(seed, thread, pair);
  if (points % 2 == 1) {
    const lab::Counter words = lab::philox({points / 2, 0, thread, 0}, seed);
    if (lab::is_hit(words.c0, words.c1)) ++hits;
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
