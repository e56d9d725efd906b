// The problem of a lab that is only numeric arrays in and out. gpulab writes the few lines that
// use this from the manifest's <function>.
#pragma once

#include <array>
#include <limits>
#include <random>

#include "plugin/assignment.hpp"
#include "plugin/compare.hpp"

namespace gpulab::plugin {

// A number in one of the manifest's formulas. A shape that it cannot be worked out for is refused.
class Whole {
 public:
  template <std::integral Number>
  explicit Whole(Number value) : Whole(static_cast<double>(value)) {}

  [[nodiscard]] double value() const { return value_; }

  friend Whole operator+(Whole a, Whole b) { return Whole(a.value_ + b.value_); }
  friend Whole operator-(Whole a, Whole b) { return Whole(a.value_ - b.value_); }
  friend Whole operator*(Whole a, Whole b) { return Whole(a.value_ * b.value_); }
  friend Whole operator/(Whole a, Whole b) {
    if (b.value_ == 0) throw std::invalid_argument("a formula of <function> divides by 0");
    return Whole(static_cast<std::int64_t>(a.value_) / static_cast<std::int64_t>(b.value_));
  }

 private:
  explicit Whole(double value) : value_(value) {
    if (std::abs(value) >= 0x1p53) throw std::invalid_argument("a formula of <function> overflows");
  }

  double value_;
};

class NumericProblem : public Problem {
 public:
  struct Values {
    double from;
    double to;  // For whole numbers, it is among them.
    bool sorted;
  };

  // Calls the serial solution on the inputs. Its outputs start as zeros.
  using Solve = std::function<int(const Arrays& inputs, Arrays& outputs)>;

  NumericProblem(Seed seed, Solve solve)
      : random_(static_cast<std::uint64_t>(seed)), solve_(std::move(solve)) {}

  template <typename T>
  void add_scalar(const std::string& name, T value) {
    inputs[name] = Array::scalar(value);
    input_lines_.emplace_back([=] { return name + " " + number_text(value) + "\n"; });
  }

  template <typename T>
  void add_input(const std::string& name, Whole count, Values range) {
    std::vector<T> values(size_of<T>(name, count));
    if (!values.empty() && (range.from > range.to ||
                            range.from < static_cast<double>(std::numeric_limits<T>::lowest()) ||
                            range.to > static_cast<double>(std::numeric_limits<T>::max()))) {
      throw std::invalid_argument(name + " cannot hold values from " + number_text(range.from) +
                                  " to " + number_text(range.to));
    }
    for (T& value : values) value = draw<T>(range);
    if (range.sorted) std::ranges::sort(values);
    inputs[name] = Array::of(values);
    input_lines_.emplace_back([this, name] {
      std::string line = name;
      for (const T value : inputs.at(name).as<T>()) line += " " + number_text(value);
      return line + "\n";
    });
  }

  // `compare` is given a Comparison<T>. The count must be a multiple of `width`.
  template <typename T, typename Compare>
  void add_output(const std::string& name, Whole count, std::size_t width, Compare compare) {
    output_bytes[name] = size_of<T>(name, count) * sizeof(T);
    if (size_of<T>(name, count) % width != 0) {
      throw std::invalid_argument(name + " is not a whole number of rows");
    }
    outputs_.push_back(
        {name,
         [=](const Array& actual, const Array& expected) {
           return compare(Comparison<T>(name, actual.as<T>(), expected.as<T>()));
         },
         [](const Array& actual) { return std::ranges::any_of(actual.as<T>(), is_unwritten<T>); },
         [=](const Array& values) {
           std::string text;
           std::size_t index = 0;
           for (const T value : values.as<T>())
             text +=
                 name + "[" + number_text(index++) + "] = " + table_text(std::array{value}, 1, 9);
           return text;
         }});
  }

  std::optional<std::string> check(const Arrays& outputs) override {
    for (const Output& output : outputs_) {
      if (Mismatch mismatch = output.compare(outputs.at(output.name), expected().at(output.name))) {
        return mismatch;
      }
    }
    return std::nullopt;
  }

  Diagnosis diagnose(const Arrays& outputs, const Rerun& /*rerun*/) override {
    for (const Output& output : outputs_) {
      if (!output.compare(outputs.at(output.name), expected().at(output.name))) continue;
      if (!output.has_unwritten(outputs.at(output.name))) return {"wrong " + output.name, "", ""};
      return {"unwritten " + output.name, "",
              "Write all of `" + output.name +
                  "`: it does not start as zeros. Do your loops or blocks reach its end, and does "
                  "a copy give its size in bytes?"};
    }
    return {};
  }

  // In the form that the main.cpp that gpulab writes for the lab reads and prints.
  std::optional<CaseText> as_text(const Arrays* outputs) override {
    CaseText text{{{"input.txt", ""}}, "{dir}/input.txt", "", ""};
    for (const auto& line : input_lines_) text.files["input.txt"] += line();
    for (const Output& output : outputs_) {
      text.expected += output.printed(expected().at(output.name));
      if (outputs != nullptr) text.actual += output.printed(outputs->at(output.name));
    }
    return text;
  }

 private:
  struct Output {
    std::string name;
    std::function<Mismatch(const Array& actual, const Array& expected)> compare;
    std::function<bool(const Array& actual)> has_unwritten;
    std::function<std::string(const Array& values)> printed;
  };

  template <typename T>
  static std::size_t size_of(const std::string& name, Whole count) {
    constexpr double most_bytes = 0x1p32;
    if (count.value() < 0 || count.value() * sizeof(T) > most_bytes) {
      throw std::invalid_argument(name + " would have " + number_text(count.value()) +
                                  " elements, where an array holds from none to 4 GiB");
    }
    return static_cast<std::size_t>(count.value());
  }

  // The library's distributions differ from one machine to another.
  template <typename T>
  T draw(Values range) {
    if constexpr (std::floating_point<T>) {
      const double share = static_cast<double>(random_() >> 11U) * 0x1p-53;
      return static_cast<T>(range.from + (share * (range.to - range.from)));
    } else {
      const auto least = static_cast<std::int64_t>(range.from);
      const auto span = static_cast<std::uint64_t>(static_cast<std::int64_t>(range.to) - least);
      return static_cast<T>(least + static_cast<std::int64_t>(random_() % (span + 1)));
    }
  }

  const Arrays& expected() {
    if (expected_) return *expected_;
    Arrays answer;
    for (const auto& [name, size_bytes] : output_bytes) {
      answer[name] = Array(std::vector<std::byte>(size_bytes));
    }
    if (solve_(inputs, answer) != 0) {
      throw std::runtime_error("The lab's own serial solution reports a failure.");
    }
    return expected_.emplace(std::move(answer));
  }

  std::mt19937_64 random_;
  Solve solve_;
  std::vector<std::function<std::string()>> input_lines_;
  std::vector<Output> outputs_;
  std::optional<Arrays> expected_;
};

}  // namespace gpulab::plugin
