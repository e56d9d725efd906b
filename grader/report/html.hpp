// A result as one HTML page that needs no other file and runs no script.
#pragma once

#include "grading/grade.hpp"

namespace gpulab::report {

std::string to_html(const grading::Result& result);

}  // namespace gpulab::report
