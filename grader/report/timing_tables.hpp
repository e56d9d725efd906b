// Benchmarks as tables for a terminal.
#pragma once

#include <span>

#include "grading/calibration.hpp"
#include "report/terminal.hpp"

namespace gpulab::report {

std::string to_terminal(const grading::Benchmark& benchmark, const Style& style);
std::string to_terminal(const grading::Calibration& calibration, const Style& style);

// One lab's back ends side by side, over its range of sizes. Empty if it has none.
std::string sizes_to_terminal(std::span<const grading::Benchmark> benchmarks, const Style& style);

// The same, over numbers of cores.
std::string scaling_to_terminal(std::span<const grading::Benchmark> benchmarks, const Style& style);

}  // namespace gpulab::report
