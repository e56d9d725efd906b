// One call's points, and the right counts for them.
#pragma once

#include <cstdint>

#include "pi.hpp"

namespace pi {

struct Draw {
  std::uint64_t seed = 0;
  std::uint32_t blocks = 1;
  std::uint32_t threads = 1;  // In each block.
  std::uint32_t points = 1;   // For each thread.

  [[nodiscard]] std::uint64_t all_points() const {
    return std::uint64_t{blocks} * threads * points;
  }

  // Of a thread by its number in the whole grid.
  [[nodiscard]] std::uint32_t thread_hits(std::uint32_t thread) const {
    std::uint32_t hits = 0;
    for (std::uint32_t pair = 0; pair < points - (points / 2); ++pair) {
      const lab::Counter words = lab::philox({pair, 0, thread, 0}, seed);
      hits += static_cast<std::uint32_t>(lab::is_hit(words.c0, words.c1));
      hits +=
          static_cast<std::uint32_t>((2 * pair) + 1 < points && lab::is_hit(words.c2, words.c3));
    }
    return hits;
  }

  // Of `count` threads, from `first` on.
  [[nodiscard]] std::uint32_t hits(std::uint32_t first, std::uint32_t count) const {
    std::uint32_t sum = 0;
    for (std::uint32_t i = 0; i < count; ++i) sum += thread_hits(first + i);
    return sum;
  }

  [[nodiscard]] std::uint32_t block_hits(std::uint32_t block) const {
    return hits(block * threads, threads);
  }
};

}  // namespace pi
