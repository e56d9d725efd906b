// Works the products out again in double precision: for a matrix of many blocks, only in two secret
// ones. The matrices keep a vector's size, so an error is measured against the typical element.
#include "checker.hpp"

#include <array>

#include "plugin/compare.hpp"
#include "plugin/verdict.hpp"

namespace sparse {
namespace {

using gpulab::plugin::Array;
using gpulab::plugin::is_unwritten;
using gpulab::plugin::number_text;
using gpulab::plugin::Verdict;
using gpulab::plugin::verdict_on;

template <typename Numbers>
double typical_size(const Numbers& numbers) {
  double squares = 0;
  for (const double number : numbers) squares += number * number;
  return std::sqrt(squares / std::max(1.0, static_cast<double>(numbers.size())));
}

}  // namespace

ProductProblem::ProductProblem(const Matrix& matrix, std::uint32_t products,
                               gpulab::plugin::Random& random, double tolerance)
    : block_rows_(matrix.block), products_(products), tolerance_(tolerance * std::sqrt(products)) {
  row_start_ = (inputs["row_start"] = Array::of(matrix.row_start)).as<std::uint32_t>();
  column_ = (inputs["column"] = Array::of(matrix.column)).as<std::uint32_t>();
  value_ = (inputs["value"] = Array::of(matrix.value)).as<float>();
  x_ = (inputs["x"] = Array::of(random.many_away_from_zero(matrix.columns, 0.25F, 1))).as<float>();
  inputs["products"] = Array::scalar(products);
  const auto rows = static_cast<std::uint32_t>(row_start_.size() - 1);
  output_bytes["y"] = rows * sizeof(float);
  const double entries = static_cast<double>(value_.size()) * products;
  work = {entries, "entries", 2 * entries};
  work.least.bytes = entries * (sizeof(float) + sizeof(std::uint32_t));

  const std::uint32_t blocks = rows > 0 ? rows / matrix.block : 0;
  const std::uint32_t chosen = random.below(blocks);
  for (std::uint32_t i = 0; i < blocks; ++i) {
    if (blocks <= 8 || i == chosen || i == (chosen + (blocks / 2)) % blocks)
      checked_.push_back({i * block_rows_, {}});
  }
}

std::vector<double> ProductProblem::answer(std::size_t first, std::uint32_t products) const {
  const std::span<const float> part =
      block_rows_ + 1 == row_start_.size() ? x_ : x_.subspan(first, block_rows_);
  std::vector<double> now(part.begin(), part.end());
  for (std::vector<double> next; products > 0; --products, now.swap(next)) {
    next.resize(block_rows_);
    for (std::size_t i = 0; i < block_rows_; ++i) {
      double sum = 0;
      for (std::size_t e = row_start_[first + i]; e < row_start_[first + i + 1]; ++e)
        sum += value_[e] * now[column_[e] - first];
      next[i] = sum;
    }
  }
  return now;
}

ProductProblem::Block ProductProblem::solved(std::size_t first) const {
  Block block{first, answer(first, products_)};
  block.allowed = tolerance_ * std::max(typical_size(block.right), 0.5);
  return block;
}

std::optional<ProductProblem::Miss> ProductProblem::first_miss(std::span<const float> y) {
  for (Block& block : checked_) {
    if (block.right.empty()) block = solved(block.first);
    for (std::size_t i = 0; i < block.right.size(); ++i) {
      if (verdict_on(y[block.first + i], block.right[i], block.allowed) != Verdict::right)
        return Miss{block.first + i, block.right[i]};
    }
  }
  const auto odd = std::ranges::find_if_not(y, [](float value) { return std::isfinite(value); });
  if (odd == y.end()) return std::nullopt;
  return Miss{static_cast<std::size_t>(odd - y.begin()), {}};
}

std::optional<std::string> ProductProblem::check(const Arrays& outputs) {
  const std::span<const float> y = outputs.at("y").as<float>();
  const auto miss = first_miss(y);
  if (!miss) return std::nullopt;
  const std::size_t row = miss->row;
  return "y[" + std::to_string(row) + "] " +
         (is_unwritten(y[row]) ? "was never set" : "is " + number_text(y[row])) +
         (miss->right ? ", but should be " + number_text(static_cast<float>(*miss->right)) : "") +
         ". The number of entries in that row is " +
         std::to_string(row_start_[row + 1] - row_start_[row]) + ".";
}

double ProductProblem::partial_sum(std::size_t row, std::size_t entries) const {
  double sum = 0;
  for (std::size_t e = row_start_[row]; e < row_start_[row] + entries; ++e)
    sum += value_[e] * x_[column_[e]];
  return sum;
}

gpulab::plugin::Diagnosis ProductProblem::diagnose(const Arrays& outputs,
                                                   const gpulab::plugin::Rerun& /*rerun*/) {
  const std::span<const float> y = outputs.at("y").as<float>();
  const auto miss = first_miss(y);
  if (!miss) return {};
  const std::size_t row = miss->row;
  const std::size_t length = row_start_[row + 1] - row_start_[row];
  const auto is = [&](double value) { return std::abs(y[row] - value) <= 1e-5; };
  if (length == 0)
    return {"empty row", "", "An empty row's answer is 0, and it must be written like any other."};
  if (is_unwritten(y[row])) {
    return {"unset", "",
            "y does not start as zeros, so set each element before you add to it. And do your "
            "loops or blocks reach the last row?"};
  }
  if (products_ > 1) {
    const std::size_t first = row - (row % block_rows_);
    for (const std::uint32_t count : {products_ - 1, 1U}) {
      if (!is(answer(first, count)[row - first])) continue;
      return {"count",
              "That is its value after product " + std::to_string(count) + " of " +
                  std::to_string(products_) + ".",
              "Feed each product's result into the next. If two arrays take turns, which has the "
              "last result?"};
    }
    return {"products", "",
            "If one product is right, check that none overwrites the vector that it is reading."};
  }
  for (std::size_t taken = 1; taken < length && taken <= 1024; ++taken) {
    if (!is(partial_sum(row, taken))) continue;
    return {"short sum", "That is the sum of only its first " + std::to_string(taken) + ".",
            "A row may have any length. Loop until its end, and take the entries that are left "
            "over too."};
  }
  return {};
}

Arrays ProductProblem::picture(const Arrays& outputs, const gpulab::plugin::Rerun& /*rerun*/) {
  const std::span<const float> y = outputs.at("y").as<float>();
  if (y.size() > 20000) return {{"too_many", Array::scalar(1)}};
  std::vector<float> right;
  std::vector<Verdict> verdicts;
  for (std::size_t first = 0; first < y.size(); first += block_rows_) {
    const Block block = solved(first);
    right.insert(right.end(), block.right.begin(), block.right.end());
    for (std::size_t i = 0; i < block_rows_; ++i)
      verdicts.push_back(verdict_on(y[first + i], block.right[i], block.allowed));
  }
  return {{"y", outputs.at("y")},
          {"row_start", inputs.at("row_start")},
          {"right", Array::of(right)},
          {"verdicts", Array::of(verdicts)}};
}

std::optional<gpulab::plugin::CaseText> ProductProblem::as_text(const Arrays* outputs) {
  using gpulab::plugin::table_text;
  const std::size_t rows = row_start_.size() - 1;
  std::string matrix = "%%MatrixMarket matrix coordinate real general\n" +
                       table_text(std::array{rows, x_.size(), value_.size()}, 3);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t e = row_start_[row]; e < row_start_[row + 1]; ++e)
      matrix += number_text(row + 1) + " " + number_text(column_[e] + 1) + " " +
                number_text(value_[e]) + "\n";
  }
  gpulab::plugin::CaseText text{{{"matrix.mtx", matrix}, {"x.txt", table_text(x_, 1)}},
                                "{dir}/matrix.mtx - " + number_text(products_) + " {dir}/x.txt",
                                "",
                                ""};
  for (std::size_t first = 0; first < rows; first += block_rows_)
    text.expected += table_text(answer(first, products_), 1, 6);
  if (outputs != nullptr) text.actual = table_text(outputs->at("y").as<float>(), 1, 6);
  return text;
}

}  // namespace sparse
