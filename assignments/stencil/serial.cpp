// The solution that answers are compared with.
#include <algorithm>
#include <vector>

#include "stencil.hpp"

int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps) {
  const std::size_t plane = std::size_t{nx} * ny;
  std::copy_n(in, plane * nz, out);
  // A step overwrites the box in place, so it keeps the old values of two planes.
  std::vector<float> below(plane);
  std::vector<float> old(plane);
  for (std::uint32_t step = 0; step < steps && nz > 2; ++step) {
    std::copy_n(out, plane, old.data());
    for (std::size_t z = 1; z + 1 < nz; ++z) {
      float* cells = out + (z * plane);
      old.swap(below);
      std::copy_n(cells, plane, old.data());
      for (std::size_t y = 1; y + 1 < ny; ++y) {
        for (std::size_t i = (y * nx) + 1; i + 1 < (y + 1) * nx; ++i) {
          const float around =
              old[i - 1] + old[i + 1] + old[i - nx] + old[i + nx] + below[i] + cells[i + plane];
          cells[i] = old[i] + (rate * (around - (6 * old[i])));
        }
      }
    }
  }
  return 0;
}
