// The solution that answers are compared with.
#include <algorithm>

#include "transpose.hpp"

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  // A band of rows at a time, so that the cache keeps what it has fetched.
  constexpr std::size_t band = 16;
  for (std::size_t top = 0; top < rows; top += band) {
    const std::size_t bottom = std::min<std::size_t>(top + band, rows);
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = top; row < bottom; ++row)
        out[(column * rows) + row] = in[(row * columns) + column];
    }
  }
  return 0;
}
