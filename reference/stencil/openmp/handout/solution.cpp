// Heat in a box with OpenMP, version 2: a row at a time, between two boxes that take turns.
//
// Before: every cell tested for the faces, and every step allocated.
// Changes: a row is either on a face or not, so the loop along it has no test, and uses SIMD. And
//   the second box is kept between calls.
// Remaining cost: each step reads and writes the box once.
#include <algorithm>
#include <vector>

#include "stencil.hpp"

namespace {

void step_rows(const float* from, float* to, std::size_t nx, std::size_t ny, std::size_t nz,
               float rate) {
  const std::size_t plane = nx * ny;
#pragma omp parallel for collapse(2)
  for (std::size_t z = 0; z < nz; ++z) {
    for (std::size_t y = 0; y < ny; ++y) {
      const std::size_t first = (z * plane) + (y * nx);
      const std::size_t last = first + nx - 1;
      if (y == 0 || z == 0 || y == ny - 1 || z == nz - 1) {
        std::copy_n(from + first, nx, to + first);
        continue;
      }
      to[first] = from[first];
      to[last] = from[last];
#pragma omp simd
      for (std::size_t i = first + 1; i < last; ++i) {
        const float around = from[i - 1] + from[i + 1] + from[i - nx] + from[i + nx] +
                             from[i - plane] + from[i + plane];
        to[i] = from[i] + (rate * (around - (6 * from[i])));
      }
    }
  }
}

// The contract's functions take no context, so what lasts between calls has to live here.
std::vector<float> spare;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

int setup() { return 0; }

void teardown() { spare = std::vector<float>(); }

int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps) {
  const std::size_t cells = std::size_t{nx} * ny * nz;
  if (cells == 0) return 0;
  if (steps == 0) std::copy_n(in, cells, out);
  // If the allocation fails, the exception ends the program with a message.
  if (spare.size() < cells) spare.resize(cells);
  const float* from = in;
  for (std::uint32_t left = steps; left > 0; --left) {
    // The two boxes take turns, in such a way that the last step writes `out`.
    float* to = left % 2 == 1 ? out : spare.data();
    step_rows(from, to, nx, ny, nz, rate);
    from = to;
  }
  return 0;
}
