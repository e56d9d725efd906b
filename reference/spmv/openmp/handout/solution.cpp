// The sparse product with OpenMP, version 2: as many entries for each thread.
//
// Before: threads had equal numbers of rows, and very unequal work.
// Changes: row_start is already a running total of the work, so a binary search finds where each
//   thread's share begins. And a row is summed in the four lanes of a SIMD vector, which do not
//   wait for one another. The lanes are filled by hand, since some processors' gathers are very
//   slow.
// Barrier: the end of the parallel region.
// Remaining cost: three loads for each multiply-add, and a loop whose end is hard to predict.
#include <omp.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "spmv.hpp"

namespace {

float sum_of_row(const CsrMatrix& a, const float* x, std::uint32_t row) {
  const std::size_t end = a.row_start[row + 1];
  using Floats = float __attribute__((vector_size(16)));
  const auto at = [&](std::size_t entry) { return x[a.column[entry]]; };
  Floats sums{};
  std::size_t e = a.row_start[row];
  for (; e + 4 <= end; e += 4) {
    sums += Floats{a.value[e], a.value[e + 1], a.value[e + 2], a.value[e + 3]} *
            Floats{at(e), at(e + 1), at(e + 2), at(e + 3)};
  }
  float sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  for (; e < end; ++e) sum += a.value[e] * at(e);
  return sum;
}

// The first row of one of so many shares. A row costs about as much as 16 entries do.
std::uint32_t first_row(const CsrMatrix& a, std::size_t share, std::size_t shares) {
  const auto work_before = [&](std::uint32_t row) {
    return a.row_start[row] + (std::size_t{16} * row);
  };
  const std::size_t wanted = work_before(a.rows) * share / shares;
  return *std::ranges::lower_bound(std::views::iota(0U, a.rows + 1), wanted, {}, work_before);
}

void multiply(const CsrMatrix& a, const float* x, float* y) {
#pragma omp parallel
  {
    const auto share = static_cast<std::size_t>(omp_get_thread_num());
    const auto shares = static_cast<std::size_t>(omp_get_num_threads());
    const std::uint32_t end = first_row(a, share + 1, shares);
    for (std::uint32_t i = first_row(a, share, shares); i < end; ++i) y[i] = sum_of_row(a, x, i);
  }
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) {
  // Two arrays take turns, in such a way that the last product lands in y. If there is no memory,
  // std::bad_alloc escapes and says so.
  std::vector<float> spare(products > 1 ? a.rows : 0);
  for (std::uint32_t left = products; left > 0; --left) {
    float* to = left % 2 == 1 ? y : spare.data();
    multiply(a, x, to);
    x = to;
  }
  return 0;
}
