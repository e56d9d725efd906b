#include "course/function.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "support/text.hpp"

namespace gpulab::course {
namespace {

using Kind = Argument::Kind;
using IntegerScalars = std::set<std::string>;  // The scalars that a formula may use.

bool is_made_of(std::string_view word, int (*is_allowed)(int), std::string_view also = {}) {
  return !word.empty() && std::ranges::all_of(word, [&](char letter) {
    return is_allowed(static_cast<unsigned char>(letter)) != 0 || contains(also, {&letter, 1});
  });
}

// The generated code's own names end in _.
std::string read_name(const Element& element) {
  std::string name = element.text("name");
  if (!is_made_of(name, std::isalnum, "_") || !is_made_of(name.substr(0, 1), std::isalpha) ||
      name.ends_with('_')) {
    element.reject(fmt::format("name cannot be \"{}\"", name),
                   "write it as in the header, starting with a letter and not ending in _", "name");
  }
  return name;
}

std::string read_type(const Element& element) {
  const std::size_t place = element.choice("type", number_types);
  return fmt::format(fmt::runtime(place < 2 ? "{}" : "std::{}_t"), split(number_types).at(place));
}

Formula read_formula(const Element& element, const char* attribute, const IntegerScalars& wholes,
                     const std::optional<std::string>& otherwise = {}) {
  const std::string text = element.text(attribute, otherwise);
  std::string spaced = text.starts_with('-') ? "0" + text : text;
  for (const std::string sign : {"+", "-", "*", "/", "(", ")"}) {
    spaced = replace_all(spaced, sign, fmt::format(" {} ", sign));
  }
  Formula words = split(spaced);
  bool wants_number = true;
  bool is_sound = true;
  int depth = 0;
  for (const std::string& word : words) {
    if (word == "(" || word == ")") {
      depth += word == "(" ? 1 : -1;
      is_sound = is_sound && depth >= 0 && wants_number == (word == "(");
      continue;
    }
    const bool is_decimal = is_made_of(word, std::isdigit) && word.size() < 16 &&
                            (word == "0" || !word.starts_with('0'));
    is_sound = is_sound && (wants_number ? is_decimal || wholes.contains(word)
                                         : word.size() == 1 && contains("+-*/", word));
    wants_number = !wants_number;
  }
  if (!is_sound || wants_number || depth != 0) {
    element.reject(fmt::format("{} cannot be \"{}\"", attribute, text),
                   fmt::format("use whole numbers, + - * / and brackets{}{}",
                               wholes.empty() ? "" : ", and ", fmt::join(wholes, ", ")),
                   attribute);
  }
  return words;
}

void read_scalar(const Element& element, Argument& scalar) {
  scalar.is_passed =
      !element.allow("name type default passed").has("passed") || element.flag("passed");
  if (!element.has("default")) return;
  const double value = element.number("default", {-1e15, 1e15});
  if (!scalar.is_real() && value != std::floor(value)) {
    element.reject("default has a fraction", "write a whole number", "default");
  }
  scalar.otherwise = fmt::format("{}", value);
}

void read_input(const Element& element, const IntegerScalars& wholes, Argument& input) {
  input.sorted = element.allow("name type count from to sorted").flag("sorted");
  if (input.is_real()) {
    input.from = {fmt::format("{:#}", element.number("from", {-1e300, 1e300}, -1))};
    input.to = {fmt::format("{:#}", element.number("to", {-1e300, 1e300}, 1))};
  } else {
    input.from = read_formula(element, "from", wholes, "0");
    input.to = read_formula(element, "to", wholes, "100");
  }
}

void read_output(const Element& element, Argument& output,
                 std::map<std::string, double>& tolerances) {
  constexpr Names comparators = "exact close ulp norm unordered";
  constexpr std::array settings{"", "absolute relative", "ulps", "relative", "width"};
  element.allow("name type count compare absolute relative ulps width");
  const std::size_t place =
      element.choice("compare", comparators,
                     output.is_real() ? std::nullopt : std::optional<std::string>("exact"));
  element.allow(fmt::format("name type count compare {}", settings.at(place)));
  output.compare = static_cast<Argument::Compare>(place);
  if (output.compare == Argument::Compare::ulp && !output.is_real()) {
    element.reject("only float and double have a last place", R"(use compare="close")", "compare");
  }
  if (output.compare == Argument::Compare::unordered) {
    output.width = static_cast<std::size_t>(element.number("width", {1, 1e6}, 1));
    return;
  }
  const bool has_either = output.compare == Argument::Compare::close &&
                          (element.has("absolute") || element.has("relative"));
  for (const std::string& setting : split(settings.at(place))) {
    tolerances[output.tolerance(setting)] =
        element.number(setting.c_str(), {0, 1e30}, has_either ? std::optional(0.0) : std::nullopt);
  }
}

}  // namespace

Function read_function(const Element& element, bool is_one_of_several,
                       std::map<std::string, double>& tolerances) {
  element.allow("name serial diagnosis memory work unit flops bytes", "scalar input output");
  Function function{.name = read_name(element),
                    .on_device = element.choice("memory", "host device", "host") == 1,
                    .has_diagnosis = element.has("diagnosis")};
  IntegerScalars wholes;
  for (const Element& scalar : element.all("scalar")) {
    if (read_type(scalar).ends_with("_t")) wholes.insert(read_name(scalar));
  }

  for (const Element& child : element.all(nullptr)) {
    Argument argument{
        .kind = static_cast<Kind>(child.choice_of(child.name(), "", "scalar input output")),
        .name = read_name(child),
        .type = read_type(child)};
    argument.qualified_name = (is_one_of_several ? function.name + "-" : "") + argument.name;
    if (std::ranges::count(function.arguments, argument.name, &Argument::name) > 0) {
      child.reject("there is already an argument called " + argument.name, "rename one");
    }
    if (argument.kind == Kind::scalar) read_scalar(child, argument);
    if (argument.kind == Kind::input) read_input(child, wholes, argument);
    if (argument.kind == Kind::output) read_output(child, argument, tolerances);
    if (argument.kind != Kind::scalar) argument.count = read_formula(child, "count", wholes);
    function.arguments.push_back(std::move(argument));
  }
  if (element.all("output").empty()) element.reject("<function> has no <output>", "add one");

  if (element.has("work") || element.has("unit") || element.has("flops") || element.has("bytes")) {
    function.work = read_formula(element, "work", wholes);
    function.unit = element.identifier("unit");
    function.flops = read_formula(element, "flops", wholes, "0");
    function.bytes = read_formula(element, "bytes", wholes, "0");
  }
  return function;
}

}  // namespace gpulab::course
