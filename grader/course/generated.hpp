// The C++ that a <function> saves staff from writing. `header` is the lab's, by its file name.
#pragma once

#include <span>

#include "course/function.hpp"

namespace gpulab::course {

// Where a lab has several functions, this parameter of a case names one.
constexpr const char* function_parameter = "function";

std::string adapter_source(std::span<const Function> functions, const std::string& header);
std::string plugin_source(std::span<const Function> functions, const std::string& header);

struct ExampleCall {
  const Function* function;
  std::map<std::string, std::string> scalars;
};

// For a student's folder: makes one of the calls. With `on_device` it uses CUDA's memory.
std::string main_source(std::span<const ExampleCall> calls, const std::string& header,
                        bool on_device);

}  // namespace gpulab::course
