// Benchmarks as one HTML page that sets each lab's back ends side by side.
#pragma once

#include "authoring/bench.hpp"

namespace gpulab::authoring {

// Those of one lab must be next to one another.
std::string to_html(const std::vector<Benchmark>& benchmarks);

}  // namespace gpulab::authoring
