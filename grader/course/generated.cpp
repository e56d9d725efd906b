#include "course/generated.hpp"

#include <fmt/format.h>

#include <array>

#include "support/text.hpp"

namespace gpulab::course {
namespace {

// The code for a scalar, an input and an output. It may use {name}, {type} and `more`.
using Patterns = std::array<const char*, 3>;

template <typename... More>
std::string filled(const Patterns& patterns, const Argument& argument, const More&... more) {
  return fmt::format(fmt::runtime(patterns.at(static_cast<std::size_t>(argument.kind))),
                     fmt::arg("name", argument.name), fmt::arg("type", argument.type), more...);
}

std::string argument_list(const Function& function, const Patterns& patterns) {
  std::string list;
  for (const Argument& argument : function.arguments) {
    list += (list.empty() ? "" : ", ") + filled(patterns, argument);
  }
  return list;
}

// Includes the header, and checks the function's exact type. Otherwise an implicit conversion could
// hide arguments that are in the wrong order.
std::string preamble(const Function& function, const std::string& header) {
  return fmt::format(
      R"(#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "{0}"

static_assert(std::is_convertible_v<decltype(&{1}), int (*)({2})>,
              "By assignment.xml, {0} must declare: int {1}({2});");
)",
      header, function.name,
      argument_list(function, {"{type} {name}", "const {type}* {name}", "{type}* {name}"}));
}

std::string checked_formula(Formula formula) {
  for (std::string& word : formula) {
    if (!contains("+-*/()", word)) word = fmt::format("plugin_::Whole({})", word);
  }
  return fmt::format("({})", fmt::join(formula, " "));
}

std::string bound_of(const Argument& input, const Formula& bound) {
  return input.is_real() && !bound.empty() ? bound[0] : checked_formula(bound) + ".value()";
}

// The captures of a lambda that compares this output, and the call that it makes on its Comparison.
std::pair<std::string, std::string> comparison_of(const Argument& output) {
  const auto tolerance = [&](const char* of) {
    return fmt::format(R"({}_ = parameters_.tolerance("{}"))", of, output.tolerance(of));
  };
  switch (output.compare) {
    case Argument::Compare::close:
      return {tolerance("absolute") + ", " + tolerance("relative"), "close(absolute_, relative_)"};
    case Argument::Compare::ulp:
      return {tolerance("ulps"), "within_ulps(ulps_)"};
    case Argument::Compare::norm:
      return {tolerance("relative"), "within_norm(relative_)"};
    case Argument::Compare::unordered:
      return {"", fmt::format("unordered({})", output.width)};
    default:
      return {"", "exact()"};
  }
}

std::string plain_formula(const Formula& formula) {
  return replace_all(replace_all(fmt::format("{}", fmt::join(formula, " ")), "( ", "("), " )", ")");
}

constexpr const char* main_pattern =
    R"(// Calls your function once. The grader does not use this file, so change it as you like.
//
//   make run                        on random inputs; prints the start of each array
//   make run ARGS=case/input.txt    on a case from `gpulab check --save case`; prints all the output
#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "{header}"

namespace demo {{

class Case {{
 public:
  // Each line of the file has the name of an argument, and then its values.
  explicit Case(const char* path) : from_file_(path != nullptr) {{
    if (!from_file_) return;
    std::ifstream file(path);
    if (!file) throw std::runtime_error(std::string("cannot read ") + path);
    for (std::string line, name; std::getline(file, line);) {{
      std::istringstream words(line);
      if (!(words >> name)) continue;
      for (long double value = 0; words >> value;) saved_[name].push_back(value);
      if (!words.eof()) throw std::runtime_error(name + " has a value that is not a number");
    }}
  }}

  template <typename T>
  T scalar(const std::string& name, T otherwise) {{
    return from_file_ ? saved<T>(name, 1)[0] : otherwise;
  }}

  template <typename T>
  std::vector<T> input(const std::string& name, std::size_t count, double from, double to, bool sorted) {{
    if (from_file_) return saved<T>(name, count);
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(std::uniform_real_distribution(from, to)(random_));
    if (sorted) std::sort(values.begin(), values.end());
    return values;
  }}

  template <typename T>
  void show(const char* name, const std::vector<T>& values, bool is_output) const {{
    if (!from_file_) {{
      std::cout << name << ":";
      for (std::size_t i = 0; i < values.size() && i < 8; ++i) std::cout << " " << +values[i];
      std::cout << (values.size() > 8 ? " ...\n" : "\n");
    }} else if (is_output) {{
      std::cout.precision(9);
      for (std::size_t i = 0; i < values.size(); ++i) std::cout << name << "[" << i << "] = " << +values[i] << "\n";
    }}
  }}

 private:
  template <typename T>
  std::vector<T> saved(const std::string& name, std::size_t count) {{
    if (saved_[name].size() == count) return {{saved_[name].begin(), saved_[name].end()}};
    throw std::runtime_error("the file must have " + std::to_string(count) + " values for " + name);
  }}

  bool from_file_;
  std::map<std::string, std::vector<long double>> saved_;
  std::mt19937 random_{{1}};
}};

}}  // namespace demo

int main(int argc_, char** argv_) try {{
  demo::Case case_(argc_ > 1 ? argv_[1] : nullptr);
{scalars}{arrays}
  if (::setup() != 0) return 1;
  const int status_ = ::{function}({arguments});
  ::teardown();
  if (status_ != 0) return 1;

{shown}}} catch (const std::exception& error) {{
  std::cerr << error.what() << "\n";
  return 1;
}}
)";

}  // namespace

std::string adapter_source(const Function& function, const std::string& header) {
  return fmt::format(R"({}
#include "driver/call.hpp"

int gpulab::driver::call_solution(const Call& call) {{ return ::{}({}); }}
)",
                     preamble(function, header), function.name,
                     argument_list(function, {R"(call.scalar<{type}>("{name}"))",
                                              R"(call.input<{type}>("{name}").data())",
                                              R"(call.output<{type}>("{name}").data())"}));
}

std::string plugin_source(const Function& function, const std::string& header) {
  constexpr Patterns steps{
      R"(  const auto {name} = parameters_.number<{type}>("{name}", {{{otherwise}}});
  made_->add_scalar("{name}", {name});
)",
      R"(  made_->add_input<{type}>("{name}", {count}, {{{from}, {to}, {sorted}}});
)",
      R"(  made_->add_output<{type}>("{name}", {count}, {width},
      [{captures}](const auto& comparison_) {{ return comparison_.{compare}; }});
)"};
  std::string scalars;
  std::string arrays;
  for (const Argument& one : function.arguments) {
    const auto [captures, compare] = comparison_of(one);
    const std::string otherwise =
        one.otherwise.empty() ? "" : fmt::format("static_cast<{}>({})", one.type, one.otherwise);
    (one.kind == Argument::Kind::scalar ? scalars : arrays) += filled(
        steps, one, fmt::arg("otherwise", otherwise), fmt::arg("count", checked_formula(one.count)),
        fmt::arg("from", bound_of(one, one.from)), fmt::arg("to", bound_of(one, one.to)),
        fmt::arg("sorted", one.sorted), fmt::arg("width", one.width),
        fmt::arg("captures", captures), fmt::arg("compare", compare));
  }
  if (!function.work.empty()) {
    arrays +=
        fmt::format("  made_->work = {{{}.value(), \"{}\", {}.value()}};\n",
                    checked_formula(function.work), function.unit, checked_formula(function.flops));
  }
  return fmt::format(
      R"({}
#include "plugin/numeric.hpp"

namespace plugin_ = gpulab::plugin;

void gpulab_make_problem(plugin_::Parameters& parameters_, plugin_::Seed seed_,
                         std::unique_ptr<plugin_::Problem>& problem_) {{
  auto made_ = std::make_unique<plugin_::NumericProblem>(
      seed_, [](const plugin_::Arrays& in, plugin_::Arrays& out) {{ return ::{}({}); }});
{}{}  problem_ = std::move(made_);
}}
)",
      preamble(function, header), function.name,
      argument_list(function,
                    {R"(in.at("{name}").as<{type}>()[0])", R"(in.at("{name}").as<{type}>().data())",
                     R"(gpulab::protocol::view_as<{type}>(out.at("{name}").bytes()).data())"}),
      scalars, arrays);
}

std::string main_source(const Function& function, const std::string& header,
                        const std::map<std::string, std::string>& shape) {
  constexpr Patterns definitions{
      "  const auto {name} = case_.scalar<{type}>(\"{name}\", {value});\n",
      "  const auto {name} = case_.input<{type}>(\"{name}\", {count}, {from}, {to}, {sorted});\n",
      "  std::vector<{type}> {name}({count});\n"};
  constexpr Patterns show{"", "  case_.show(\"{name}\", {name}, false);\n",
                          "  case_.show(\"{name}\", {name}, true);\n"};
  std::string scalars;
  std::string arrays;
  std::string shown;
  for (const Argument& one : function.arguments) {
    (one.kind == Argument::Kind::scalar ? scalars : arrays) += filled(
        definitions, one,
        fmt::arg("value", shape.contains(one.name) ? shape.at(one.name) : one.otherwise),
        fmt::arg("count", plain_formula(one.count)), fmt::arg("from", plain_formula(one.from)),
        fmt::arg("to", plain_formula(one.to)), fmt::arg("sorted", one.sorted));
    shown += filled(show, one);
  }
  return fmt::format(
      main_pattern, fmt::arg("header", header), fmt::arg("scalars", scalars),
      fmt::arg("arrays", arrays), fmt::arg("function", function.name), fmt::arg("shown", shown),
      fmt::arg("arguments", argument_list(function, {"{name}", "{name}.data()", "{name}.data()"})));
}

}  // namespace gpulab::course
