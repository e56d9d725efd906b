// The transpose with OpenMP, version 1: the threads share the rows of the input.
//
// Before: one core moved every element.
// Remaining cost: each write goes to another cache line, which is gone before the next row needs
//   it.
#include "transpose.hpp"

int setup() { return 0; }

void teardown() {}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
#pragma omp parallel for
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      out[(column * rows) + row] = in[(row * columns) + column];
  }
  return 0;
}
