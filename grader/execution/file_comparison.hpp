// Compares what a whole program wrote with a case's expected file.
#pragma once

#include "course/assignment.hpp"
#include "plugin/compare.hpp"

namespace gpulab::execution {

struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

// Throws std::invalid_argument if `expected` itself is not of the stated form.
plugin::Mismatch compare_file(const course::ExpectedFile& file, std::string_view actual,
                              std::string_view expected, Tolerance tolerance);

}  // namespace gpulab::execution
