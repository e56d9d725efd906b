// The line that main.cpp prints for one call. `gpulab check --save` writes the same line.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <span>
#include <sstream>

namespace lab {

inline std::string estimate_text(std::uint64_t hits, std::uint64_t points,
                                 std::span<const std::uint32_t> block_hits) {
  std::ostringstream line;
  line << hits << " of " << points << ": pi is about " << std::fixed << std::setprecision(6)
       << 4 * static_cast<double>(hits) / static_cast<double>(points) << "; blocks";
  for (const std::uint32_t count : block_hits.first(std::min<std::size_t>(block_hits.size(), 4)))
    line << ' ' << count;
  return line.str() + "\n";
}

}  // namespace lab
