// Makes two random matrices, and checks their product.
//
// An element may be off by a share of the lengths of the row and the column that made it. A large
// product is not worked out again. C is multiplied by a secret vector of signs, and set beside A
// times B times that vector: a wrong element makes its row stand out, and such a row is then
// checked in full. So only a full check can fail an answer.
#include <numeric>

#include "plugin/compare.hpp"
#include "plugin/random.hpp"
#include "plugin/verdict.hpp"

namespace products {
namespace {

using namespace gpulab::plugin;  // NOLINT(google-build-using-namespace)

class ProductProblem : public Problem {
 public:
  ProductProblem(std::uint32_t m, std::uint32_t n, std::uint32_t k, Seed seed, double tolerance)
      : m_(m), n_(n), k_(k), tolerance_(tolerance) {
    Random random(seed);
    inputs["a"] = Array::of(random.many_away_from_zero(m_ * k_, 0.125F, 1));
    inputs["b"] = Array::of(random.many_away_from_zero(k_ * n_, 0.125F, 1));
    inputs.insert({{"m", Array::scalar(m)}, {"n", Array::scalar(n)}, {"k", Array::scalar(k)}});
    output_bytes["c"] = m_ * n_ * sizeof(float);
    work = {1, "products", 2.0 * m * n * k};
    work.least.float_instructions = work.flops / 2;
    a_ = inputs["a"].as<float>();
    b_ = inputs["b"].as<float>();
    signs_ = random.many_between(n_, -1, 1);
    for (float& sign : signs_) sign = std::copysign(1.0F, sign);
    secret_row_ = random.below(m);
  }

  std::optional<std::string> check(const Arrays& outputs) override {
    const auto wrong = first_wrong(outputs.at("c").as<float>());
    if (!wrong) return std::nullopt;
    const auto [i, j] = *wrong;
    const float got = outputs.at("c").as<float>()[(i * n_) + j];
    return "C's element in row " + std::to_string(i) + " and column " + std::to_string(j) +
           (is_unwritten(got) ? " was never set" : " is " + number_text(got)) + ", but should be " +
           number_text(static_cast<float>(sum(i, j, k_))) + ".";
  }

  Diagnosis diagnose(const Arrays& outputs, const Rerun& /*rerun*/) override {
    const auto wrong = first_wrong(outputs.at("c").as<float>());
    if (!wrong) return {};
    const auto [i, j] = *wrong;
    const float got = outputs.at("c").as<float>()[(i * n_) + j];
    if (is_unwritten(got)) {
      return {"unset", "",
              "C does not start as zeros, so set each element before you add to it. And do your "
              "loops or "
              "blocks reach a last, partial tile?"};
    }
    const auto is = [&](double value) { return std::abs(got - value) <= 1e-4; };
    for (std::size_t tile = 2; tile <= 128; tile *= 2) {
      if (k_ % tile == 0 || !is(sum(i, j, k_ / tile * tile))) continue;
      return {"short sum",
              "That is the sum with the last " + std::to_string(k_ % tile) + " of its " +
                  std::to_string(k_) + " terms left out.",
              "k need not be a multiple of your tile. Take the last tile too, with zeros past its "
              "end."};
    }
    if (is(std::inner_product(row_of_a(i).begin(), row_of_a(i).end(), b_.subspan(j * k_).begin(),
                              0.0))) {
      return {"transposed", "That is what comes of reading B column after column.",
              "B is stored row after row: its element in row p and column j is b[p * n + j]."};
    }
    return {};
  }

  Arrays picture(const Arrays& outputs, const Rerun& /*rerun*/) override {
    if (std::max(m_, n_) > 512) return {{"too_many", Array::scalar(1)}};
    if (row_sums_.empty()) measure();
    const std::span<const float> c = outputs.at("c").as<float>();
    std::vector<float> all_right;
    std::vector<Verdict> verdicts;
    for (std::size_t i = 0; i < m_; ++i) {
      const std::vector<double> right = right_row(i);
      all_right.insert(all_right.end(), right.begin(), right.end());
      for (std::size_t j = 0; j < n_; ++j)
        verdicts.push_back(verdict_on(c[(i * n_) + j], right[j], allowed(i, j)));
    }
    return {{"c", outputs.at("c")},
            {"n", inputs.at("n")},
            {"right", Array::of(all_right)},
            {"verdicts", Array::of(verdicts)}};
  }

  std::optional<CaseText> as_text(const Arrays* outputs) override {
    const auto file = [](std::span<const float> values, std::size_t rows, std::size_t columns) {
      return values.empty() ? "empty " + number_text(rows) + " " + number_text(columns) + "\n"
                            : table_text(values, columns);
    };
    CaseText text{{{"a.txt", file(a_, m_, k_)}, {"b.txt", file(b_, k_, n_)}},
                  "{dir}/a.txt {dir}/b.txt",
                  "",
                  ""};
    for (std::size_t i = 0; i < m_; ++i) text.expected += table_text(right_row(i), n_, 6);
    if (outputs != nullptr) text.actual = table_text(outputs->at("c").as<float>(), n_, 6);
    return text;
  }

  [[nodiscard]] std::size_t weight() const override { return total_bytes() + (m_ * n_ * k_ / 16); }

 private:
  [[nodiscard]] std::span<const float> row_of_a(std::size_t i) const {
    return a_.subspan(i * k_, k_);
  }

  [[nodiscard]] double sum(std::size_t i, std::size_t j, std::size_t terms) const {
    double total = 0;
    for (std::size_t p = 0; p < terms; ++p)
      total += static_cast<double>(a_[(i * k_) + p]) * b_[(p * n_) + j];
    return total;
  }

  // The order of the sum is left to the library, so that it can use SIMD.
  template <typename Row, typename Other>
  static double dot(const Row& row, const Other& other) {
    return std::transform_reduce(row.begin(), row.end(), other.begin(), 0.0, std::plus{},
                                 std::multiplies<double>{});
  }

  void measure() {
    column_squares_.assign(n_, 0);
    std::vector<double> b_times_signs(k_);
    for (std::size_t p = 0; p < k_; ++p) {
      const std::span<const float> row = b_.subspan(p * n_, n_);
      b_times_signs[p] = dot(row, signs_);
      for (std::size_t j = 0; j < n_; ++j) column_squares_[j] += row[j] * row[j];
    }
    for (std::size_t i = 0; i < m_; ++i) {
      row_lengths_.push_back(std::sqrt(dot(row_of_a(i), row_of_a(i))));
      row_sums_.push_back(dot(row_of_a(i), b_times_signs));
    }
  }

  [[nodiscard]] std::vector<double> right_row(std::size_t i) const {
    std::vector<double> right(n_);
    for (std::size_t p = 0; p < k_; ++p) {
      const double factor = a_[(i * k_) + p];
      for (std::size_t j = 0; j < n_; ++j) right[j] += factor * b_[(p * n_) + j];
    }
    return right;
  }

  [[nodiscard]] double allowed(std::size_t i, std::size_t j) const {
    return tolerance_ * row_lengths_[i] * std::sqrt(column_squares_[j]);
  }

  [[nodiscard]] std::optional<std::size_t> wrong_column(std::span<const float> row,
                                                        std::size_t i) const {
    const std::vector<double> right = right_row(i);
    for (std::size_t j = 0; j < n_; ++j) {
      if (verdict_on(row[j], right[j], allowed(i, j)) != Verdict::right) return j;
    }
    return std::nullopt;
  }

  std::optional<std::pair<std::size_t, std::size_t>> first_wrong(std::span<const float> c) {
    if (row_sums_.empty()) measure();
    const bool is_small = m_ * n_ * k_ <= std::size_t{1} << 26U;
    // Errors of that size in every element of a row add up to about this.
    const double spread =
        tolerance_ * std::sqrt(std::reduce(column_squares_.begin(), column_squares_.end(), 0.0));
    for (std::size_t i = 0; i < m_; ++i) {
      const std::span<const float> row = c.subspan(i * n_, n_);
      if (!is_small && i != secret_row_ &&
          std::abs(dot(row, signs_) - row_sums_[i]) <= 0.25 * spread * row_lengths_[i]) {
        continue;
      }
      if (const auto j = wrong_column(row, i)) return std::pair(i, *j);
    }
    return std::nullopt;
  }

  std::size_t m_;
  std::size_t n_;
  std::size_t k_;
  double tolerance_;
  std::span<const float> a_;
  std::span<const float> b_;
  std::vector<float> signs_;
  std::size_t secret_row_ = 0;

  std::vector<float> column_squares_;  // These three are worked out for the first check.
  std::vector<double> row_lengths_;
  std::vector<double> row_sums_;
};

}  // namespace
}  // namespace products

void gpulab_make_problem(gpulab::plugin::Parameters& parameters, gpulab::plugin::Seed seed,
                         std::unique_ptr<gpulab::plugin::Problem>& problem) {
  const auto n = parameters.number<std::uint32_t>("n");
  const auto m = parameters.number<std::uint32_t>("m", n);
  const auto k = parameters.number<std::uint32_t>("k", n);
  const std::uint64_t rows = m;
  if (std::max({m, n, k}) > 1U << 17U ||
      std::max({rows * n, rows * k, std::uint64_t{k} * n}) > 1U << 28U) {
    throw std::invalid_argument(
        "a matrix is too large: use sizes of at most 131072, and at most 2^28 elements");
  }
  problem =
      std::make_unique<products::ProductProblem>(m, n, k, seed, parameters.tolerance("error"));
}
