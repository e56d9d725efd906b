// For the plug-in of a whole program, whose inputs and outputs are text.
#pragma once

#include <string_view>

#include "plugin/assignment.hpp"
#include "plugin/compare.hpp"

namespace gpulab::plugin {

inline Array array_of_text(std::string_view text) { return Array(std::as_bytes(std::span(text))); }

inline std::string_view text_of(const Array& array) {
  return {array.as<char>().data(), array.bytes().size()};
}

// Gives a text's words a line at a time. Empty lines, and the kind of line end, do not count.
class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(text) {}

  // False at the end.
  bool next_line() {
    for (words_.clear(); words_.empty() && !rest_.empty(); ++line_) {
      std::string_view line = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
      for (std::size_t start = 0;
           (start = line.find_first_not_of(" \t\r")) != std::string_view::npos;) {
        line.remove_prefix(start);
        line.remove_prefix(words_.emplace_back(line.substr(0, line.find_first_of(" \t\r"))).size());
      }
    }
    return !words_.empty();
  }

  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }

  // The line in quotes, or some of it around one word.
  [[nodiscard]] std::string quoted(std::size_t around = 0) const {
    const std::size_t first = around - std::min<std::size_t>(around, 8);
    std::string text = first > 0 ? "... " : "";
    std::size_t i = first;
    for (; i < words_.size() && i < first + 16; ++i) {
      text.append(i > first ? " " : "").append(words_[i].substr(0, 40));
    }
    return '"' + text + (i < words_.size() ? " ...\"" : "\"");
  }

 private:
  std::string_view rest_;
  std::vector<std::string_view> words_;
  std::size_t line_ = 0;
};

template <typename Number>
std::optional<Number> number_in(std::string_view word) {
  Number value{};
  const auto read = std::from_chars(word.data(), word.data() + word.size(), value);
  return read.ec == std::errc{} && read.ptr == word.data() + word.size() ? std::optional(value)
                                                                         : std::nullopt;
}

// With a tolerance, a number may be off by absolute + relative * |expected|. With none, and for any
// other word, the spelling must be the same.
inline Mismatch compare_text(const std::string& name, std::string_view actual,
                             std::string_view expected, double absolute = 0, double relative = 0) {
  if (actual == expected) return std::nullopt;
  const auto agree = [&](std::string_view got, std::string_view wanted) {
    if (got == wanted || (absolute == 0 && relative == 0)) return got == wanted;
    const auto number = number_in<double>(got);
    const auto right = number_in<double>(wanted);
    return number && right && std::isfinite(*right) &&
           std::abs(*number - *right) <= absolute + (relative * std::abs(*right));
  };
  WordReader got(actual);
  WordReader wanted(expected);
  const auto place = [&] { return "line " + std::to_string(got.line()) + " of " + name; };
  while (wanted.next_line()) {
    if (!got.next_line()) {
      return (actual.empty() ? name + " is empty or missing" : name + " ends too soon") +
             ": its next line should be " + wanted.quoted() + ".";
    }
    const auto [own, right] = std::ranges::mismatch(got.words(), wanted.words(), agree);
    if (own == got.words().end() && right == wanted.words().end()) continue;
    const auto word = static_cast<std::size_t>(own - got.words().begin());
    return place() + " is " + got.quoted(word) + ", but should be " + wanted.quoted(word) + ".";
  }
  if (got.next_line()) return place() + ", " + got.quoted() + ", is one too many.";
  return std::nullopt;
}

// One output, of which the right text is known.
class TextProblem : public Problem {
 public:
  TextProblem(std::string output, std::string expected, double absolute = 0, double relative = 0)
      : output_(std::move(output)),
        expected_(std::move(expected)),
        absolute_(absolute),
        relative_(relative) {
    output_bytes[output_] = 4 * expected_.size();  // There is room for more digits and spaces.
  }

  std::optional<std::string> check(const Arrays& outputs) override {
    return compare_text(output_, text_of(outputs.at(output_)), expected_, absolute_, relative_);
  }

 protected:
  [[nodiscard]] const std::string& expected() const { return expected_; }

 private:
  std::string output_;
  std::string expected_;
  double absolute_;
  double relative_;
};

}  // namespace gpulab::plugin
