#include <cstdlib>
#include <cstring>

#include "bitonic.hpp"

int setup() { return 0; }
void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  if (n == 0) return 0;
  unsigned total = 1;
  while (total < n) total += total;
  int* a = static_cast<int*>(std::malloc(sizeof(int) * total));
  std::memcpy(a, input, sizeof(int) * n);
  for (unsigned p = n; p != total; ++p) a[p] = 0x7fffffff;

  unsigned run = 2;
  unsigned half = 1;
  while (run <= total && steps-- != 0) {
#pragma omp parallel for if (total >= 8192)
    for (unsigned block = 0; block < total; block += 2 * half) {
      int* lo = a + ((block & run) ? block + half : block);
      int* hi = a + ((block & run) ? block : block + half);
      for (unsigned t = 0; t < half; ++t) {
        const int x = lo[t];
        const int y = hi[t];
        lo[t] = x < y ? x : y;
        hi[t] = x < y ? y : x;
      }
    }
    if (half == 1) {
      half = run;
      run *= 2;
    } else {
      half /= 2;
    }
  }
  std::memcpy(output, a, sizeof(int) * n);
  return 0;
}
