// Heat in a box with OpenMP, version 1: each step makes a new box, one cell at a time.
//
// Before: one core updated every cell.
// Remaining cost: every step allocates and fills a box, and every cell works out where it is.
#include <algorithm>
#include <vector>

#include "stencil.hpp"

int setup() { return 0; }

void teardown() {}

int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps) {
  const std::size_t plane = std::size_t{nx} * ny;
  const std::size_t cells = plane * nz;
  // If an allocation fails, the exception ends the program with a message.
  std::vector<float> from(in, in + cells);
  for (std::uint32_t step = 0; step < steps; ++step) {
    std::vector<float> to = from;
#pragma omp parallel for
    for (std::size_t i = 0; i < cells; ++i) {
      const std::size_t x = i % nx;
      const std::size_t y = i / nx % ny;
      const std::size_t z = i / plane;
      if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) continue;
      const float around = from[i - 1] + from[i + 1] + from[i - nx] + from[i + nx] +
                           from[i - plane] + from[i + plane];
      to[i] = from[i] + (rate * (around - (6 * from[i])));
    }
    from.swap(to);
  }
  std::ranges::copy(from, out);
  return 0;
}
