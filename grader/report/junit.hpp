// A result as JUnit XML: a suite for each stage, and a test for each case, fault and finding.
#pragma once

#include "model/result.hpp"
#include "report/words.hpp"

namespace gpulab::report {

std::string to_junit(const Result& result);

}  // namespace gpulab::report
