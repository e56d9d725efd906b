// The sparse product with OpenMP, in another style: vectors of doubles, and rows handed out as
// threads come free.
#include <vector>

#include "spmv.hpp"

int setup() { return 0; }

void teardown() {}

int spmv(CsrMatrix a, const float* x, float* y, std::uint32_t products) {
  std::vector<double> now(x, x + a.columns);
  std::vector<double> next;
  for (; products > 0; --products, now.swap(next)) {
    next.assign(a.rows, 0);
#pragma omp parallel for schedule(dynamic, 64)
    for (std::uint32_t i = 0; i < a.rows; ++i) {
      for (std::uint32_t e = a.row_start[i]; e < a.row_start[i + 1]; ++e)
        next[i] += a.value[e] * now[a.column[e]];
    }
  }
  for (std::uint32_t i = 0; i < a.rows; ++i) y[i] = static_cast<float>(now[i]);
  return 0;
}
