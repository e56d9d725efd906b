// The matrix product with OpenMP target, rung 2: a tile of C in each iteration's registers.
//
// Before: an iteration summed one element, with two loads for every multiply-add.
// Change: it sums 4 by 4 elements, with 8 loads for 16 multiply-adds. That helps on the host too.
// Remaining cost: nothing is shared between iterations, as a CUDA block shares its tiles.
#include <algorithm>
#include <array>

#include "matmul.hpp"

namespace {

constexpr std::uint32_t each = 4;

// Past an edge, the last row or column stands in, and its sums are thrown away.
void multiply_tile(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
                   std::uint32_t k, std::uint32_t top, std::uint32_t left) {
  std::array<std::array<float, each>, each> sums{};
  for (std::uint32_t p = 0; p < k; ++p) {
    for (std::uint32_t i = 0; i < each; ++i) {
      const float of_a = a[(std::min(top + i, m - 1) * k) + p];
      for (std::uint32_t j = 0; j < each; ++j)
        sums[i][j] += of_a * b[(p * n) + std::min(left + j, n - 1)];
    }
  }
  for (std::uint32_t i = 0; i < each; ++i) {
    for (std::uint32_t j = 0; j < each; ++j) {
      if (top + i < m && left + j < n) c[((top + i) * n) + left + j] = sums[i][j];
    }
  }
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int matmul(const float* a, const float* b, float* c, std::uint32_t m, std::uint32_t n,
           std::uint32_t k) {
  if (m == 0 || n == 0) return 0;
  [[maybe_unused]] const std::size_t a_count = std::size_t{m} * k;
  [[maybe_unused]] const std::size_t b_count = std::size_t{k} * n;
  [[maybe_unused]] const std::size_t c_count = std::size_t{m} * n;
  const std::uint32_t down = (m + each - 1) / each;
  const std::uint32_t across = (n + each - 1) / each;
#pragma omp target teams distribute parallel for simd collapse(2) \
    map(to : a[0 : a_count], b[0 : b_count]) map(from : c[0 : c_count])
  for (std::uint32_t y = 0; y < down; ++y) {
    for (std::uint32_t x = 0; x < across; ++x) multiply_tile(a, b, c, m, n, k, y * each, x * each);
  }
  return 0;
}
