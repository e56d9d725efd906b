// Writes a piece of C++ for each argument of a <function>.
#pragma once

#include <fmt/format.h>

#include <array>

#include "course/function.hpp"

namespace gpulab::course {

// The code for a scalar, an input and an output. It may use {name}, {type} and `more`.
using Patterns = std::array<const char*, 3>;

template <typename... More>
std::string filled(const Patterns& patterns, const Argument& argument, const More&... more) {
  return fmt::format(fmt::runtime(patterns.at(static_cast<std::size_t>(argument.kind))),
                     fmt::arg("name", argument.name), fmt::arg("type", argument.type), more...);
}

inline std::string argument_list(const Function& function, const Patterns& patterns) {
  std::string list;
  for (const Argument& argument : function.arguments) {
    if (argument.is_passed) list += (list.empty() ? "" : ", ") + filled(patterns, argument);
  }
  return list;
}

}  // namespace gpulab::course
