// The main.cpp that students get for a lab with a <function>.
#include "course/code_patterns.hpp"
#include "course/generated.hpp"
#include "support/text.hpp"

namespace gpulab::course {
namespace {

std::string plain_formula(const Formula& formula) {
  return replace_all(replace_all(fmt::format("{}", fmt::join(formula, " ")), "( ", "("), " )", ")");
}

constexpr const char* main_pattern =
    R"(// Calls your function once. The grader does not use this file, so change it as you like.
//
{usage}#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <stdexcept>
#include <vector>

{device_header}#include "{header}"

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

{device_array}}}  // namespace demo

int main(int argc_, char** argv_) try {{
{body}}} catch (const std::exception& error) {{
  std::cerr << error.what() << "\n";
  return 1;
}}
)";

constexpr const char* usage_of_one =
    R"(//   make run                        on random inputs; prints the start of each array
//   make run ARGS=case/input.txt    on a case from `gpulab check --save case`; prints all the output
)";

constexpr const char* usage_of_several =
    R"(//   make run ARGS=FUNCTION                    on random inputs; prints the start of each array
//   make run ARGS="FUNCTION case/input.txt"   on a case from `gpulab check --save case`
)";

constexpr const char* device_array_class = R"(void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// A copy of an array in device memory.
template <typename T>
class OnDevice {
 public:
  explicit OnDevice(const std::vector<T>& values) {
    if (values.empty()) return;
    check(cudaMalloc(&data, values.size() * sizeof(T)));
    check(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { cudaFree(data); }

  void copy_to(std::vector<T>& values) const {
    check(cudaDeviceSynchronize());
    if (values.empty()) return;
    check(cudaMemcpy(values.data(), data, values.size() * sizeof(T), cudaMemcpyDeviceToHost));
  }

  T* data = nullptr;
};

)";

// Statements that define the arguments, call the function and print the arrays.
std::string statements_for(const ExampleCall& call, bool on_device) {
  constexpr Patterns definitions{
      "  const auto {name} = case_.scalar<{type}>(\"{name}\", {value});\n",
      "  const auto {name} = case_.input<{type}>(\"{name}\", {count}, {from}, {to}, {sorted});\n",
      "  std::vector<{type}> {name}({count});\n"};
  constexpr Patterns show{"", "  case_.show(\"{name}\", {name}, false);\n",
                          "  case_.show(\"{name}\", {name}, true);\n"};
  constexpr const char* upload = "    const demo::OnDevice<{type}> {name}_({name});\n";
  const Function& function = *call.function;
  std::string scalars;
  std::string arrays;
  std::string shown;
  std::string uploads;
  std::string downloads;
  for (const Argument& one : function.arguments) {
    (one.kind == Argument::Kind::scalar ? scalars : arrays) += filled(
        definitions, one,
        fmt::arg("value",
                 call.scalars.contains(one.name) ? call.scalars.at(one.name) : one.otherwise),
        fmt::arg("count", plain_formula(one.count)), fmt::arg("from", plain_formula(one.from)),
        fmt::arg("to", plain_formula(one.to)), fmt::arg("sorted", one.sorted));
    shown += filled(show, one);
    uploads += filled({"", upload, upload}, one);
    downloads += filled({"", "", "    if (status_ == 0) {name}_.copy_to({name});\n"}, one);
  }
  const std::string calling =
      on_device
          ? fmt::format("  int status_ = 0;\n  {{\n{}    status_ = ::{}({});\n{}  }}\n", uploads,
                        function.name,
                        argument_list(function, {"{name}", "{name}_.data", "{name}_.data"}),
                        downloads)
          : fmt::format("  const int status_ = ::{}({});\n", function.name,
                        argument_list(function, {"{name}", "{name}.data()", "{name}.data()"}));
  return fmt::format(
      "{}{}\n  if (::setup() != 0) return 1;\n{}  ::teardown();\n  if (status_ != 0) return "
      "1;\n\n{}",
      scalars, arrays, calling, shown);
}

std::string choice_among(std::span<const ExampleCall> calls, bool on_device) {
  std::string body = fmt::format(
      "  const std::string function_ = argc_ > 1 ? argv_[1] : \"{}\";\n"
      "  demo::Case case_(argc_ > 2 ? argv_[2] : nullptr);\n",
      calls[0].function->name);
  for (const ExampleCall& call : calls) {
    body += fmt::format("  if (function_ == \"{}\") {{\n", call.function->name);
    for (const std::string& line : lines_of(statements_for(call, on_device)))
      body += (line.empty() ? "" : "  ") + line + "\n";
    body += "    return 0;\n  }\n";
  }
  return body + "  throw std::runtime_error(\"there is no function called \" + function_);\n";
}

}  // namespace

std::string main_source(std::span<const ExampleCall> calls, const std::string& header,
                        bool on_device) {
  const bool is_one = calls.size() == 1;
  return fmt::format(
      main_pattern, fmt::arg("header", header),
      fmt::arg("usage", is_one ? usage_of_one : usage_of_several),
      fmt::arg("device_header", on_device ? "#include <cuda_runtime.h>\n\n" : ""),
      fmt::arg("device_array", on_device ? device_array_class : ""),
      fmt::arg("body", is_one ? "  demo::Case case_(argc_ > 1 ? argv_[1] : nullptr);\n" +
                                    statements_for(calls[0], on_device)
                              : choice_among(calls, on_device)));
}

}  // namespace gpulab::course
