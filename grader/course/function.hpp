// A manifest's <function>: the arguments of a lab that is only numeric arrays in and out.
#pragma once

#include <map>

#include "course/xml.hpp"

namespace gpulab::course {

constexpr Names number_types =
    "float double size int8 uint8 int16 uint16 int32 uint32 int64 uint64";

// The tokens of a formula: whole numbers, scalars' names, + - * / and brackets.
using Formula = std::vector<std::string>;

struct Argument {
  enum class Kind : std::uint8_t { scalar, input, output };
  enum class Compare : std::uint8_t { exact, close, ulp, norm, unordered };

  Kind kind = Kind::scalar;
  std::string name;
  std::string qualified_name;  // With the function's name before it, if the lab has several.
  std::string type;            // In C++.
  std::string otherwise;       // A scalar's default value.
  bool is_passed = true;       // False for a scalar that only formulas use.
  Formula count;
  Formula from;  // For a floating-point input, these are one number each.
  Formula to;
  bool sorted = false;
  Compare compare = Compare::exact;
  std::size_t width = 1;

  [[nodiscard]] bool is_real() const { return type == "float" || type == "double"; }
  // Its name among the assignment's tolerances.
  [[nodiscard]] std::string tolerance(std::string_view of) const {
    return qualified_name + "-" + std::string(of);
  }
};

struct Function {
  std::string name;
  std::vector<Argument> arguments;
  Formula work;  // These three may be empty.
  Formula flops;
  Formula bytes;
  std::string unit;
  bool on_device = false;
  bool has_diagnosis = false;
};

// Adds the outputs' tolerances to those given.
Function read_function(const Element& element, bool is_one_of_several,
                       std::map<std::string, double>& tolerances);

}  // namespace gpulab::course
