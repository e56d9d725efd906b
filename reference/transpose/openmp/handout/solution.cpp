// The transpose with OpenMP, version 2: one tile at a time, through a small array.
//
// Before: a cache line of the output was fetched for every element that went into it.
// Change: a thread copies a tile's rows into a local array, and writes that array's columns out as
//   rows. So each line of the input and of the output is used whole, at once.
// Remaining cost: the tile's rows are far apart in memory.
#include <algorithm>
#include <array>

#include "transpose.hpp"

namespace {

constexpr std::size_t side = 32;

}  // namespace

int setup() { return 0; }

void teardown() {}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
#pragma omp parallel for collapse(2)
  for (std::size_t top = 0; top < rows; top += side) {
    for (std::size_t left = 0; left < columns; left += side) {
      const std::size_t height = std::min(side, rows - top);
      const std::size_t width = std::min(side, columns - left);
      std::array<std::array<float, side>, side> tile{};
      for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) tile[y][x] = in[((top + y) * columns) + left + x];
      }
      for (std::size_t x = 0; x < width; ++x) {
        for (std::size_t y = 0; y < height; ++y) out[((left + x) * rows) + top + y] = tile[y][x];
      }
    }
  }
  return 0;
}
