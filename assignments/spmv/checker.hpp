// A sparse matrix and a vector, and the check of their products.
#pragma once

#include "plugin/random.hpp"

namespace sparse {

using gpulab::plugin::Arrays;

struct Matrix {
  std::uint32_t columns = 0;
  // It is made of square blocks of this size along its diagonal, or is one block. A block's part of
  // the answer needs no other block, so a few can be checked alone.
  std::uint32_t block = 0;
  std::vector<std::uint32_t> row_start{0};
  std::vector<std::uint32_t> column;
  std::vector<float> value;
};

class ProductProblem : public gpulab::plugin::Problem {
 public:
  ProductProblem(const Matrix& matrix, std::uint32_t products, gpulab::plugin::Random& random,
                 double tolerance);

  std::optional<std::string> check(const Arrays& outputs) override;
  gpulab::plugin::Diagnosis diagnose(const Arrays& outputs,
                                     const gpulab::plugin::Rerun& rerun) override;
  Arrays picture(const Arrays& outputs, const gpulab::plugin::Rerun& rerun) override;
  std::optional<gpulab::plugin::CaseText> as_text(const Arrays* outputs) override;
  [[nodiscard]] std::size_t weight() const override { return total_bytes() * products_; }

 private:
  struct Block {
    std::size_t first = 0;
    std::vector<double> right;  // Empty until it is needed.
    double allowed = 0;
  };
  struct Miss {
    std::size_t row = 0;
    std::optional<double> right;
  };

  // A block's part of the answer after so many products.
  [[nodiscard]] std::vector<double> answer(std::size_t first, std::uint32_t products) const;
  [[nodiscard]] Block solved(std::size_t first) const;
  std::optional<Miss> first_miss(std::span<const float> y);
  [[nodiscard]] double partial_sum(std::size_t row, std::size_t entries) const;

  std::size_t block_rows_;
  std::uint32_t products_;
  double tolerance_;
  std::span<const std::uint32_t> row_start_;
  std::span<const std::uint32_t> column_;
  std::span<const float> value_;
  std::span<const float> x_;
  std::vector<Block> checked_;
};

}  // namespace sparse
