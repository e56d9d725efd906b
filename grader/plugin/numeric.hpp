// The problem of a lab that is only numeric arrays in and out. gpulab writes the few lines that
// use this from the manifest's <function>.
#pragma once

#include <array>
#include <limits>
#include <thread>

#include "plugin/answer.hpp"
#include "plugin/random.hpp"
#include "plugin/verdict.hpp"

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

  NumericProblem(Seed seed, Solve solve) : random_(seed), solve_(std::move(solve)) {}

  // In a lab with several functions.
  void choose_function(const std::string& name, std::size_t index) {
    inputs["function_"] = Array::scalar(index);
    function_ = name + " ";
  }

  template <typename T>
  void add_scalar(const std::string& name, T value) {
    inputs[name] = Array::scalar(value);
    input_lines_.emplace_back([=] { return name + " " + number_text(value) + "\n"; });
  }

  template <typename T>
  void add_input(const std::string& name, Whole count, Values range) {
    inputs[name] = Array::zeros(size_of<T>(name, count) * sizeof(T));
    const std::span<T> values = protocol::view_as<T>(inputs[name].bytes());
    if (!values.empty() && (range.from > range.to ||
                            range.from < static_cast<double>(std::numeric_limits<T>::lowest()) ||
                            range.to > static_cast<double>(std::numeric_limits<T>::max()))) {
      throw std::invalid_argument(name + " cannot hold values from " + number_text(range.from) +
                                  " to " + number_text(range.to));
    }
    fill(values, range);
    if (range.sorted) std::ranges::sort(values);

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
        {name, sizeof(T),
         [=](const Array& actual, const Array& expected, std::vector<std::size_t>* wrong) {
           return compare(Comparison<T>(name, actual.as<T>(), expected.as<T>(), wrong));
         },
         [](const Array& actual, std::size_t index) { return is_unwritten(actual.as<T>()[index]); },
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
      if (Mismatch mismatch = compare(output, outputs, nullptr)) return mismatch;
    }
    return std::nullopt;
  }

  Diagnosis diagnose(const Arrays& outputs, const Rerun& /*rerun*/) override {
    for (const Output& output : outputs_) {
      std::vector<std::size_t> wrong;
      if (!compare(output, outputs, &wrong)) continue;
      const Array& actual = outputs.at(output.name);
      if (diagnosis != nullptr) {
        Diagnosis own = diagnosis(
            Answer(inputs, actual, expected().at(output.name), output.name, std::move(wrong)));
        if (!own.cause.empty()) return own;
      }
      for (std::size_t i = 0; i < output.count_in(actual); ++i) {
        if (!output.is_unwritten(actual, i)) continue;
        return {
            "unwritten " + output.name, "",
            "Write all of `" + output.name +
                "`: it does not start as zeros. Do your loops or blocks reach its end, and does "
                "a copy give its size in bytes?"};
      }
      return {"wrong " + output.name, "", ""};
    }
    return {};
  }

  // Every argument under its own name. For each output there are also "expected-NAME", and
  // "verdicts-NAME", with a Verdict for each element. A large case gives only "too_many".
  Arrays picture(const Arrays& outputs, const Rerun& /*rerun*/) override {
    constexpr std::size_t most_bytes = 4U << 20U;
    if (total_bytes() > most_bytes) return {{"too_many", {}}};
    Arrays arrays = inputs;
    for (const Output& output : outputs_) {
      const Array& actual = arrays[output.name] = outputs.at(output.name);
      std::vector<std::size_t> wrong;
      (void)compare(output, outputs, &wrong);
      std::vector<Verdict> verdicts(output.count_in(actual), Verdict::right);
      for (const std::size_t i : wrong)
        verdicts[i] = output.is_unwritten(actual, i) ? Verdict::unwritten : Verdict::wrong;
      arrays["expected-" + output.name] = expected().at(output.name);
      arrays["verdicts-" + output.name] = Array::of(verdicts);
    }
    return arrays;
  }

  // In the form that the main.cpp that gpulab writes for the lab reads and prints.
  std::optional<CaseText> as_text(const Arrays* outputs) override {
    CaseText text{{{"input.txt", ""}}, function_ + "{dir}/input.txt", "", ""};
    for (const auto& line : input_lines_) text.files["input.txt"] += line();
    for (const Output& output : outputs_) {
      text.expected += output.printed(expected().at(output.name));
      if (outputs != nullptr) text.actual += output.printed(outputs->at(output.name));
    }
    return text;
  }

  Diagnosis (*diagnosis)(const Answer&) = nullptr;  // The lab's own, if it has one.

 private:
  struct Output {
    std::string name;
    std::size_t element_bytes;
    std::function<Mismatch(const Array& actual, const Array& expected,
                           std::vector<std::size_t>* wrong)>
        compare;
    std::function<bool(const Array& actual, std::size_t index)> is_unwritten;
    std::function<std::string(const Array& values)> printed;

    [[nodiscard]] std::size_t count_in(const Array& array) const {
      return array.bytes().size() / element_bytes;
    }
  };

  Mismatch compare(const Output& output, const Arrays& outputs, std::vector<std::size_t>* wrong) {
    return output.compare(outputs.at(output.name), expected().at(output.name), wrong);
  }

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
  static T draw(Random& random, Values range) {
    if constexpr (std::floating_point<T>) {
      const double share =
          static_cast<double>(static_cast<std::int64_t>(random.next() >> 11U)) * 0x1p-53;
      return static_cast<T>(range.from + (share * (range.to - range.from)));
    } else {
      __extension__ using Wide = unsigned __int128;
      const auto least = static_cast<std::int64_t>(range.from);
      const auto span = static_cast<std::uint64_t>(static_cast<std::int64_t>(range.to) - least);
      return static_cast<T>(least +
                            static_cast<std::int64_t>((Wide{random.next()} * (span + 1)) >> 64U));
    }
  }

  // A timed case needs a new input for every round, so a large array is filled by several threads.
  // Its parts are the same on every machine, and so are its values.
  template <typename T>
  void fill(std::span<T> values, Values range) {
    constexpr std::size_t most_parts = 16;
    const std::size_t part_size =
        std::max<std::size_t>((values.size() / most_parts) + 1, 1U << 20U);
    std::vector<std::jthread> threads;
    for (std::size_t start = 0; start < values.size(); start += part_size) {
      threads.emplace_back(
          [part = values.subspan(start, std::min(part_size, values.size() - start)), range,
           seed = Seed{random_.next()}] {
            Random random(seed);
            for (T& value : part) value = draw<T>(random, range);
          });
    }
  }

  const Arrays& expected() {
    if (expected_) return *expected_;
    Arrays answer;
    for (const auto& [name, size_bytes] : output_bytes) {
      answer[name] = Array::zeros(size_bytes);
    }
    if (solve_(inputs, answer) != 0) {
      throw std::runtime_error("The lab's own serial solution reports a failure.");
    }
    return expected_.emplace(std::move(answer));
  }

  Random random_;
  std::string function_;  // As the first argument of main.cpp, if it takes one.
  Solve solve_;
  std::vector<std::function<std::string()>> input_lines_;
  std::vector<Output> outputs_;
  std::optional<Arrays> expected_;
};

}  // namespace gpulab::plugin
