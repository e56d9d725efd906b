// Ready ways for a plug-in to compare an output with the right answer.
//
// Each gives nothing if they agree, and else the sentence that Problem::check returns. A NaN never
// agrees, however loose the tolerance. An infinity agrees only with itself.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <concepts>
#include <numeric>
#include <optional>
#include <sstream>

#include "protocol/arrays.hpp"

namespace gpulab::plugin {

using Mismatch = std::optional<std::string>;

// The shortest text that reads back as the same number.
template <typename T>
std::string number_text(T value) {
  std::string text(32, ' ');
  text.resize(static_cast<std::size_t>(
      std::to_chars(text.data(), text.data() + text.size(), value).ptr - text.data()));
  return text;
}

// Rows of `width` numbers, for Problem::as_text(). With no `digits`, each number reads back
// exactly.
template <typename Numbers>
std::string table_text(const Numbers& numbers, std::size_t width, int digits = 0) {
  std::ostringstream text;
  text.precision(digits);
  std::size_t count = 0;
  for (const auto number : numbers) {
    if (digits == 0) {
      text << number_text(number);
    } else {
      text << +number;
    }
    text << (++count % width == 0 ? '\n' : ' ');
  }
  return text.str();
}

// Whether the value is still the poison that outputs are filled with. A very short type could match
// by chance, so it never counts.
template <typename T>
bool is_unwritten(T value) {
  constexpr std::uint64_t word = protocol::poison_word;
  if constexpr (sizeof(T) == 4) return std::bit_cast<std::uint32_t>(value) == word;
  if constexpr (sizeof(T) == 8)
    return std::bit_cast<std::uint64_t>(value) == ((word << 32U) | word);
  return false;
}

template <typename T>
class Comparison {
 public:
  // `name` is what the student's function calls the output. If `wrong` is given, the comparisons
  // that judge each element by itself add the indexes of the wrong ones to it.
  Comparison(std::string name, std::span<const T> actual, std::span<const T> expected,
             std::vector<std::size_t>* wrong = nullptr)
      : name_(std::move(name)), actual_(actual), expected_(expected), wrong_(wrong) {
    if (actual.size() != expected.size()) {
      throw std::logic_error(name_ + " is compared with an array of another size");
    }
  }

  [[nodiscard]] Mismatch exact() const {
    return each([](T, T) { return false; }, "");
  }

  // Each may be off by absolute + relative * |expected|.
  [[nodiscard]] Mismatch close(double absolute, double relative) const {
    const auto is_near = [&](T got, T wanted) {
      return std::isfinite(real(wanted)) &&
             std::abs(real(got) - real(wanted)) <= absolute + (relative * std::abs(real(wanted)));
    };
    const std::string fixed = absolute > 0 || relative == 0 ? number_text(absolute) : "";
    const std::string share = relative > 0 ? number_text(relative) + " of its size" : "";
    return each(is_near,
                ", to within " + fixed + (fixed.empty() || share.empty() ? "" : " plus ") + share);
  }

  // Each may be so many representable numbers away.
  [[nodiscard]] Mismatch within_ulps(double ulps) const
    requires std::floating_point<T>
  {
    const auto is_near = [&](T got, T wanted) {
      return std::isfinite(got) && std::isfinite(wanted) &&
             real(std::max(rank(got), rank(wanted)) - std::min(rank(got), rank(wanted))) <= ulps;
    };
    return each(is_near, ", to within " + number_text(ulps) + " units in the last place");
  }

  // The Euclidean length of the error may be that share of the answer's.
  [[nodiscard]] Mismatch within_norm(double relative) const {
    const auto are_finite = [](T got, T wanted) {
      return std::isfinite(real(got)) && std::isfinite(real(wanted));
    };
    if (Mismatch mismatch = each(are_finite, "")) return mismatch;
    long double error = 0;  // Wide enough for the square of any double.
    long double length = 0;
    long double largest = 0;
    std::size_t worst = 0;
    for (std::size_t i = 0; i < actual_.size(); ++i) {
      if (!std::isfinite(real(expected_[i]))) continue;
      const auto wanted = static_cast<long double>(expected_[i]);
      const long double off = std::abs(static_cast<long double>(actual_[i]) - wanted);
      error += off * off;
      length += wanted * wanted;
      if (off > largest) worst = i;
      largest = std::max(largest, off);
    }
    if (std::sqrt(error) <= relative * std::sqrt(length)) return std::nullopt;
    return "the error in " + name_ + " is " +
           number_text(static_cast<float>(std::sqrt(error / length))) +
           " times as long as the answer, where " + number_text(relative) +
           " is allowed. At its worst, " + difference_at(worst) + ".";
  }

  // The same rows of `width` numbers, exactly, in any order.
  [[nodiscard]] Mismatch unordered(std::size_t width = 1) const {
    if (width == 0 || actual_.size() % width != 0) {
      throw std::logic_error(name_ + " is not a whole number of rows");
    }
    const auto not_a_number = [](T value) { return std::isnan(real(value)); };
    if (std::ranges::any_of(expected_, not_a_number)) return exact();
    if (const auto found = std::ranges::find_if(actual_, not_a_number); found != actual_.end()) {
      return holding(static_cast<std::size_t>(found - actual_.begin())) + ".";
    }
    const Rows got = sorted_rows(actual_, width);
    const Rows wanted = sorted_rows(expected_, width);
    Rows extra;
    Rows missing;
    std::ranges::set_difference(got, wanted, std::back_inserter(extra), is_before);
    std::ranges::set_difference(wanted, got, std::back_inserter(missing), is_before);
    if (extra.empty()) return std::nullopt;
    return "in whatever order, " + name_ + " lacks " + row_text(missing[0]) + ", and " +
           holding(static_cast<std::size_t>(extra[0].data() - actual_.data()), width) +
           ", which is one too many" + tally(extra.size(), got.size());
  }

 private:
  using Row = std::span<const T>;
  using Rows = std::vector<Row>;

  template <typename Number>
  static double real(Number value) {
    return static_cast<double>(value);
  }

  // Neighbouring numbers have neighbouring ranks, and both zeros have one.
  static std::uint64_t rank(T value) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr std::uint64_t zero = std::uint64_t{1} << 63U;
    const auto size = std::bit_cast<Bits>(std::abs(value));
    return value < 0 ? zero - size : zero + size;
  }

  static bool is_before(Row one, Row other) {
    return std::ranges::lexicographical_compare(one, other);
  }

  static Rows sorted_rows(Row values, std::size_t width) {
    Rows rows(values.size() / width);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = values.subspan(i * width, width);
    std::ranges::stable_sort(rows, is_before);
    return rows;
  }

  static std::string row_text(Row row) {
    std::string text;
    for (const T value : row) text += (text.empty() ? "" : ", ") + number_text(value);
    return row.size() > 1 ? "(" + text + ")" : text;
  }

  static std::string tally(std::size_t wrong, std::size_t all) {
    return " (" + std::to_string(wrong) + " of " + std::to_string(all) + " wrong).";
  }

  [[nodiscard]] std::string holding(std::size_t i, std::size_t width = 1) const {
    return name_ + "[" + std::to_string(i) + "] " +
           (is_unwritten(actual_[i]) ? "was never written"
                                     : "is " + row_text(actual_.subspan(i, width)));
  }

  [[nodiscard]] std::string difference_at(std::size_t i) const {
    return holding(i) + ", but should be " + number_text(expected_[i]);
  }

  template <typename IsNear>
  [[nodiscard]] Mismatch each(const IsNear& is_near, const std::string& allowance) const {
    std::size_t first = 0;
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < actual_.size(); ++i) {
      if (actual_[i] == expected_[i] || is_near(actual_[i], expected_[i])) continue;
      if (wrong++ == 0) first = i;
      if (wrong_ != nullptr) wrong_->push_back(i);
    }
    if (wrong == 0) return std::nullopt;
    return difference_at(first) + allowance + tally(wrong, actual_.size());
  }

  std::string name_;
  Row actual_;
  Row expected_;
  std::vector<std::size_t>* wrong_;
};

}  // namespace gpulab::plugin
