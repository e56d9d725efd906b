#include "simulator/libraries/arithmetic.hpp"

#include <Eigen/Core>
#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <span>

namespace gpulab::libraries {
namespace {

enum class Part : bool { real, imaginary };

// Empty if that part of every element is 0.
Eigen::MatrixXd part_of(const Matrix& matrix, Part part) {
  if (part == Part::imaginary &&
      std::ranges::all_of(matrix.values, [](Number value) { return value.imag() == 0; }))
    return {};
  Eigen::MatrixXd made(matrix.rows, matrix.columns);
  std::ranges::transform(matrix.values, made.data(), [&](Number value) {
    return part == Part::real ? value.real() : value.imag();
  });
  return made;
}

}  // namespace

Matrix transposed(const Matrix& matrix) {
  Matrix made(matrix.columns, matrix.rows);
  for (Index j = 0; j < matrix.columns; ++j) {
    for (Index i = 0; i < matrix.rows; ++i) made.at(j, i) = matrix.at(i, j);
  }
  return made;
}

Matrix conjugated(Matrix matrix) {
  for (Number& value : matrix.values) value = std::conj(value);
  return matrix;
}

// It is made of real products, so that real matrices need only one.
Matrix product(const Matrix& left, const Matrix& right) {
  Matrix made(left.rows, right.columns);
  for (const Part left_part : {Part::real, Part::imaginary}) {
    const Eigen::MatrixXd a = part_of(left, left_part);
    for (const Part right_part : {Part::real, Part::imaginary}) {
      const Eigen::MatrixXd b = a.size() != 0 ? part_of(right, right_part) : Eigen::MatrixXd();
      if (b.size() == 0) continue;
      const Eigen::MatrixXd sums = a * b;
      const double sign = left_part == Part::imaginary ? -1 : 1;
      std::ranges::transform(
          made.values, std::span(sums.data(), made.values.size()), made.values.begin(),
          [&](Number value, double sum) {
            return value + (left_part == right_part ? Number(sign * sum) : Number(0, sum));
          });
    }
  }
  return made;
}

// Reversing the order of its rows and columns makes an upper triangle a lower one.
Matrix solved(Matrix triangle, bool is_lower, Matrix right) {
  if (!is_lower) {
    std::ranges::reverse(triangle.values);
    std::ranges::reverse(right.values);
  }
  const Eigen::Map<const Eigen::MatrixXcd> lower(triangle.values.data(), triangle.rows,
                                                 triangle.columns);
  for (Index column = 0; column < right.columns && right.rows != 0; ++column) {
    Eigen::Map<Eigen::VectorXcd> unknowns(&right.at(0, column), right.rows);
    lower.triangularView<Eigen::Lower>().solveInPlace(unknowns);
  }
  if (!is_lower) std::ranges::reverse(right.values);
  return right;
}

void fourier_transform(std::vector<Number>& values, const std::vector<Index>& sizes,
                       bool is_inverse) {
  // It keeps the tables that it has made for each size.
  static Eigen::FFT<double> transformer({}, Eigen::FFT<double>::Unscaled);
  std::size_t stride = values.size();
  for (const Index size : sizes) {
    const auto count = static_cast<std::size_t>(size);
    stride /= count;
    std::vector<Number> line(count);
    std::vector<Number> result(count);
    for (std::size_t number = 0; count > 1 && number < values.size() / count; ++number) {
      Number* const first = &values[(number / stride * stride * count) + (number % stride)];
      for (std::size_t i = 0; i < count; ++i) line[i] = first[i * stride];
      if (is_inverse) {
        transformer.inv(result.data(), line.data(), size);
      } else {
        transformer.fwd(result.data(), line.data(), size);
      }
      for (std::size_t i = 0; i < count; ++i) first[i * stride] = result[i];
    }
  }
}

}  // namespace gpulab::libraries
