// A result as JUnit XML: a suite for each stage, and a test for each case, fault and finding.
#pragma once

#include "grading/grade.hpp"

namespace gpulab::report {

std::string to_junit(const grading::Result& result);

}  // namespace gpulab::report
