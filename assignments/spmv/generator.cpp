// Makes the matrix for a case.
#include <algorithm>
#include <cmath>

#include "checker.hpp"

namespace sparse {
namespace {

using gpulab::plugin::Random;

constexpr std::size_t most_entries = std::size_t{1} << 27U;

// With fewer, an entry on the diagonal could be above 1, and outgrow all else over many products.
constexpr double least_skewed_length = 4;

// In a skewed matrix a row is ten times as long with a tenth of the chance, as in a graph of links
// between pages. And as there, the busy rows come first.
double length_of(const std::string& kind, double per_row, double position, Random& random) {
  if (kind == "regular") return per_row;
  if (kind == "gappy")
    return random.below(3) > 0 ? 0 : 1 + random.below(static_cast<std::uint32_t>(5 * per_row));
  if (kind != "skewed")
    throw std::invalid_argument("kind cannot be " + kind + ": use regular, skewed or gappy");
  return least_skewed_length + (per_row / 40 / (position + 0.02) / random.between(1e-6F, 1));
}

// One column from each of `length` equal stretches, and values that keep a vector's size.
void add_row(Matrix& matrix, std::uint32_t first_column, std::uint32_t width, std::uint32_t length,
             Random& random) {
  const float size = 1 / std::sqrt(static_cast<float>(std::max(length, 1U)));
  for (std::uint64_t i = 0, from = 0; i < length; ++i) {
    const std::uint64_t to = (i + 1) * width / length;
    matrix.column.push_back(first_column + static_cast<std::uint32_t>(from) +
                            random.below(static_cast<std::uint32_t>(to - from)));
    matrix.value.push_back(size * random.away_from_zero(0.5F, 1.43F));
    from = to;
  }
  if (matrix.value.size() > most_entries)
    throw std::invalid_argument("the matrix has over 2^27 entries: use fewer rows");
  matrix.row_start.push_back(static_cast<std::uint32_t>(matrix.value.size()));
}

}  // namespace
}  // namespace sparse

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  const auto rows = parameters.number<std::uint32_t>("rows");
  const auto columns = parameters.number<std::uint32_t>("columns", rows);
  const auto block = parameters.number<std::uint32_t>("block", rows);
  const auto products = parameters.number<std::uint32_t>("products", 1);
  const auto per_row = parameters.number<std::uint32_t>("per_row", 8);
  const std::string kind = parameters.text("kind", "regular");
  if (std::max(rows, columns) > 1U << 24U || products == 0 || products > 128) {
    throw std::invalid_argument("use at most 2^24 rows and columns, and from 1 to 128 products");
  }
  if (static_cast<double>(rows) * per_row > 1U << 28U)
    throw std::invalid_argument("that is too many entries: keep rows * per_row to 2^28 at most");
  if (columns != rows && (products > 1 || block != rows))
    throw std::invalid_argument("products and blocks need a square matrix: leave columns out");
  if (block != rows && (block == 0 || rows % block != 0))
    throw std::invalid_argument("block must divide rows");

  // The rows' lengths are the same for every seed, and so is the work.
  gpulab::plugin::Random lengths(gpulab::plugin::Seed{rows});
  gpulab::plugin::Random random(seed);
  sparse::Matrix matrix{.columns = columns, .block = block};
  const std::uint32_t width = block == rows ? columns : block;
  for (std::uint32_t i = 0; i < rows; ++i) {
    const double length = sparse::length_of(kind, per_row, static_cast<double>(i) / rows, lengths);
    sparse::add_row(matrix, i - (i % block), width,
                    static_cast<std::uint32_t>(std::min<double>(length, width)), random);
  }
  problem = std::make_unique<sparse::ProductProblem>(matrix, products, random,
                                                     parameters.tolerance("error"));
}
