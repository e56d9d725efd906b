// Results as JSON, in the format that docs/formats.md fixes.
#pragma once

#include "grading/bench.hpp"
#include "grading/verify.hpp"

namespace gpulab::report {

std::string to_json(const grading::Result& result);
std::string to_json(const std::vector<grading::Benchmark>& benchmarks);
std::string to_json(const std::map<std::string, std::vector<grading::Verdict>>& by_assignment);

}  // namespace gpulab::report
