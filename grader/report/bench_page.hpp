// Benchmarks as one HTML page that sets each lab's back ends side by side.
#pragma once

#include "grading/bench.hpp"

namespace gpulab::report {

// Those of one lab must be next to one another.
std::string to_html(const std::vector<grading::Benchmark>& benchmarks);

}  // namespace gpulab::report
