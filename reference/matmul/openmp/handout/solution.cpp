// The matrix product with OpenMP, version 2: a tile of C in registers.
//
// Before: each multiply-add loaded two numbers, one of them from a new cache line, and waited for
//   the add before it.
// Changes: a thread copies a panel of 16 columns of B, so that its rows lie side by side. It then
//   sums 4 rows of C at once, with SIMD along the panel. One step loads 20 numbers for 64
//   multiply-adds, and those do not wait for one another.
// Barriers: none. Each panel of C has one owner.
// Remaining cost: all of A passes through the cache once for every panel.
#include <algorithm>
#include <array>
#include <vector>

#include "matmul.hpp"

namespace {

constexpr std::size_t tile_rows = 4;
constexpr std::size_t panel_columns = 16;

using Row = std::array<float, panel_columns>;

std::array<Row, tile_rows> multiply_tile(const std::array<const float*, tile_rows>& rows,
                                         const std::vector<Row>& panel) {
  std::array<Row, tile_rows> sums{};
  for (std::size_t p = 0; p < panel.size(); ++p) {
    for (std::size_t r = 0; r < tile_rows; ++r) {
#pragma omp simd
      for (std::size_t j = 0; j < panel_columns; ++j) sums[r][j] += rows[r][p] * panel[p][j];
    }
  }
  return sums;
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
#pragma omp parallel for schedule(static)
  for (std::size_t left = 0; left < n; left += panel_columns) {
    const std::size_t width = std::min(panel_columns, n - left);
    // Past B's edge it has zeros. If there is no memory, std::bad_alloc escapes and says so.
    std::vector<Row> panel(k);
    for (std::size_t p = 0; p < k; ++p) std::copy_n(b + (p * n) + left, width, panel[p].begin());

    for (std::size_t top = 0; top < m; top += tile_rows) {
      // Past A's edge the last row stands in, and its sums are thrown away.
      std::array<const float*, tile_rows> rows{};
      for (std::size_t r = 0; r < tile_rows; ++r)
        rows[r] = a + (std::min<std::size_t>(top + r, m - 1) * k);
      const auto sums = multiply_tile(rows, panel);
      for (std::size_t r = 0; r < tile_rows && top + r < m; ++r) {
        std::copy_n(sums[r].begin(), width, c + ((top + r) * n) + left);
      }
    }
  }
  return 0;
}
