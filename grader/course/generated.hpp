// The C++ that a <function> saves staff from writing. `header` is the lab's, by its file name.
#pragma once

#include "course/function.hpp"

namespace gpulab::course {

std::string adapter_source(const Function& function, const std::string& header);
std::string plugin_source(const Function& function, const std::string& header);

// For a student's folder: calls the function once, with the scalars of this shape.
std::string main_source(const Function& function, const std::string& header,
                        const std::map<std::string, std::string>& shape);

}  // namespace gpulab::course
