// The libraries' arithmetic, which Eigen does.
//
// Every type of element is computed as a complex double, and rounded once when it is stored. So a
// result is at least as exact as a GPU's, and its last bits may differ.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace gpulab::libraries {

using Number = std::complex<double>;
using Index = std::int64_t;

// Stored column by column.
struct Matrix {
  Index rows = 0;
  Index columns = 0;
  std::vector<Number> values;

  Matrix(Index row_count, Index column_count)
      : rows(row_count),
        columns(column_count),
        values(static_cast<std::size_t>(row_count * column_count)) {}

  Number& at(Index row, Index column) {
    return values[static_cast<std::size_t>(row + (column * rows))];
  }
  [[nodiscard]] Number at(Index row, Index column) const {
    return values[static_cast<std::size_t>(row + (column * rows))];
  }
};

// Unlike the operator, this gives a real infinity for a real infinity.
inline Number times(Number a, Number b) {
  return a.imag() == 0 && b.imag() == 0 ? a.real() * b.real() : a * b;
}

Matrix transposed(const Matrix& matrix);
Matrix conjugated(Matrix matrix);
Matrix product(const Matrix& left, const Matrix& right);
// Solves triangle x result = right. The other half of `triangle` is ignored.
Matrix solved(Matrix triangle, bool is_lower, Matrix right);

// The discrete Fourier transform, with no scaling in either direction. The last size varies
// fastest.
void fourier_transform(std::vector<Number>& values, const std::vector<Index>& sizes,
                       bool is_inverse);

}  // namespace gpulab::libraries
