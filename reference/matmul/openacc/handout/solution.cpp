// The matrix product with OpenACC, version 2: a tile of C in each iteration's registers.
//
// Before: an iteration summed a whole row, with two loads for every multiply-add.
// Changes: `collapse` makes one loop of the two outer ones, which fills the device. An iteration
//   sums 4 by 4 elements, with 8 loads for 16 multiply-adds. That helps on the host too.
// Remaining cost: nothing is shared between iterations, as a CUDA block shares its tiles.
#include "matmul.hpp"

namespace {

// Four numbers with names. An array that is indexed in a loop would be kept in the device's memory.
struct Four {
  float w = 0;
  float x = 0;
  float y = 0;
  float z = 0;
};

// These must become part of the loop that calls them, or their arguments would be in memory too.
[[gnu::always_inline]] inline Four plus_multiple(Four sums, float factor, Four row) {
  return {sums.w + (factor * row.w), sums.x + (factor * row.x), sums.y + (factor * row.y),
          sums.z + (factor * row.z)};
}

// Past the end, the last one stands in. Its sums are then worked out twice, to no harm.
[[gnu::always_inline]] inline std::uint32_t at_most_last(std::uint32_t index, std::uint32_t count) {
  return index < count ? index : count - 1;
}

[[gnu::always_inline]] inline void store(float* row, std::uint32_t left, std::uint32_t apart,
                                         std::uint32_t n, Four sums) {
  row[left] = sums.w;
  if (left + apart < n) row[left + apart] = sums.x;
  if (left + (2 * apart) < n) row[left + (2 * apart)] = sums.y;
  if (left + (3 * apart) < n) row[left + (3 * apart)] = sums.z;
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
  const std::uint32_t down = (m + 3) / 4;
  const std::uint32_t across = (n + 3) / 4;
#pragma acc parallel loop gang vector collapse(2) vector_length(128) \
    copyin(a[0 : a_count], b[0 : b_count]) copyout(c[0 : c_count])
  for (std::uint32_t y = 0; y < down; ++y) {
    for (std::uint32_t x = 0; x < across; ++x) {
      // Its columns are `across` apart, so that neighbouring iterations read neighbouring numbers.
      const std::uint32_t j1 = at_most_last(x + across, n);
      const std::uint32_t j2 = at_most_last(x + (2 * across), n);
      const std::uint32_t j3 = at_most_last(x + (3 * across), n);
      const std::size_t i0 = std::size_t{4} * y;
      const std::size_t i1 = at_most_last((4 * y) + 1, m);
      const std::size_t i2 = at_most_last((4 * y) + 2, m);
      const std::size_t i3 = at_most_last((4 * y) + 3, m);
      Four sums0;
      Four sums1;
      Four sums2;
      Four sums3;
      for (std::size_t p = 0; p < k; ++p) {
        const float* row = b + (p * n);
        const Four of_b{row[x], row[j1], row[j2], row[j3]};
        sums0 = plus_multiple(sums0, a[(i0 * k) + p], of_b);
        sums1 = plus_multiple(sums1, a[(i1 * k) + p], of_b);
        sums2 = plus_multiple(sums2, a[(i2 * k) + p], of_b);
        sums3 = plus_multiple(sums3, a[(i3 * k) + p], of_b);
      }
      store(c + (i0 * n), x, across, n, sums0);
      store(c + (i1 * n), x, across, n, sums1);
      store(c + (i2 * n), x, across, n, sums2);
      store(c + (i3 * n), x, across, n, sums3);
    }
  }
  return 0;
}
