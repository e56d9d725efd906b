#include "course/generated.hpp"

#include "course/code_patterns.hpp"
#include "support/text.hpp"

namespace gpulab::course {
namespace {

// Includes the header, and checks each function's exact type. Otherwise an implicit conversion
// could hide arguments that are in the wrong order.
std::string preamble(std::span<const Function> functions, const std::string& header) {
  std::string code = fmt::format(R"(#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "{}"
)",
                                 header);
  for (const Function& function : functions) {
    code += fmt::format(
        R"(
static_assert(std::is_convertible_v<decltype(&{1}), int (*)({2})>,
              "By assignment.xml, {0} must declare: int {1}({2});");
)",
        header, function.name,
        argument_list(function, {"{type} {name}", "const {type}* {name}", "{type}* {name}"}));
  }
  return code;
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

// Statements that leave the function's problem in `made_`.
std::string problem_steps(const Function& function) {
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
    arrays += fmt::format(
        "  made_->work = {{{0}.value(), \"{1}\", {2}.value(), {{{2}.value() / 2, 0, "
        "{3}.value()}}}};\n",
        checked_formula(function.work), function.unit, checked_formula(function.flops),
        checked_formula(function.bytes));
  }
  if (function.has_diagnosis)
    arrays += fmt::format("  made_->diagnosis = diagnose_{};\n", function.name);
  return fmt::format(
      R"(  made_ = std::make_unique<plugin_::NumericProblem>(
      seed_, [](const plugin_::Arrays& in, plugin_::Arrays& out) {{ return ::{}({}); }});
{}{})",
      function.name,
      argument_list(function,
                    {R"(in.at("{name}").as<{type}>()[0])", R"(in.at("{name}").as<{type}>().data())",
                     R"(gpulab::protocol::view_as<{type}>(out.at("{name}").bytes()).data())"}),
      scalars, arrays);
}

}  // namespace

std::string adapter_source(std::span<const Function> functions, const std::string& header) {
  std::string calls;
  for (std::size_t i = functions.size(); i-- > 0;) {
    if (i > 0) calls += fmt::format(R"(  if (call.scalar<std::size_t>("function_") == {}))", i);
    calls += fmt::format("  return ::{}({});\n", functions[i].name,
                         argument_list(functions[i], {R"(call.scalar<{type}>("{name}"))",
                                                      R"(call.input<{type}>("{name}").data())",
                                                      R"(call.output<{type}>("{name}").data())"}));
  }
  return fmt::format(R"({}
#include "driver/call.hpp"

int gpulab::driver::call_solution(const Call& call) {{
{}}}
)",
                     preamble(functions, header), calls);
}

std::string plugin_source(std::span<const Function> functions, const std::string& header) {
  std::string declarations;
  std::vector<std::string> names;
  std::string steps;
  for (const Function& function : functions) {
    if (function.has_diagnosis)
      declarations +=
          fmt::format("plugin_::Diagnosis diagnose_{}(const plugin_::Answer&);\n", function.name);
    steps += functions.size() == 1 ? problem_steps(function)
                                   : fmt::format(
                                         "  if (parameters_.text(\"{0}\", \"{1}\") == \"{2}\") "
                                         "{{\n{3}  made_->choose_function(\"{2}\", {4});\n  }}\n",
                                         function_parameter, functions[0].name, function.name,
                                         problem_steps(function), names.size());
    names.push_back(function.name);
  }
  return fmt::format(
      R"({}
#include "plugin/numeric.hpp"

namespace plugin_ = gpulab::plugin;

{}
void gpulab_make_problem(plugin_::Parameters& parameters_, plugin_::Seed seed_,
                         std::unique_ptr<plugin_::Problem>& problem_) {{
  std::unique_ptr<plugin_::NumericProblem> made_;
{}  if (!made_) throw std::invalid_argument("the function must be one of these: {}");
  problem_ = std::move(made_);
}}
)",
      preamble(functions, header), declarations, steps, fmt::join(names, ", "));
}

}  // namespace gpulab::course
