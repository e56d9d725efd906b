// What the diagnosis of a <function> looks at. For a function called NAME, the lab defines
//
//   gpulab::plugin::Diagnosis diagnose_NAME(const gpulab::plugin::Answer& answer);
//
// and returns {} for a wrong answer that it does not recognise.
#pragma once

#include "plugin/assignment.hpp"
#include "plugin/compare.hpp"

namespace gpulab::plugin {

class Answer {
 public:
  Answer(const Arrays& inputs, const Array& actual, const Array& expected, std::string output,
         std::vector<std::size_t> wrong)
      : inputs_(&inputs),
        actual_(&actual),
        expected_(&expected),
        output_(std::move(output)),
        wrong_(std::move(wrong)) {}

  template <typename T>
  [[nodiscard]] std::span<const T> input(const std::string& name) const {
    return inputs_->at(name).as<T>();
  }

  template <typename T>
  [[nodiscard]] T scalar(const std::string& name) const {
    return input<T>(name).front();
  }

  // The rest is about the first output that is wrong.
  [[nodiscard]] const std::string& output() const { return output_; }

  template <typename T>
  [[nodiscard]] std::span<const T> actual() const {
    return actual_->as<T>();
  }

  template <typename T>
  [[nodiscard]] std::span<const T> expected() const {
    return expected_->as<T>();
  }

  // The indexes of its wrong elements, in order. It is not empty if each element is compared by
  // itself.
  [[nodiscard]] const std::vector<std::size_t>& wrong() const { return wrong_; }

  // Whether `holds(index)` is true for every wrong element.
  template <typename Holds>
  [[nodiscard]] bool all_wrong(const Holds& holds) const {
    return std::ranges::all_of(wrong_, holds);
  }

  template <typename T>
  [[nodiscard]] bool are_wrong_unwritten() const {
    const std::span<const T> values = actual<T>();
    return all_wrong([&](std::size_t i) { return is_unwritten(values[i]); });
  }

 private:
  const Arrays* inputs_;
  const Array* actual_;
  const Array* expected_;
  std::string output_;
  std::vector<std::size_t> wrong_;
};

}  // namespace gpulab::plugin
