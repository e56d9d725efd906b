// What `verify`, `bench` and `calibrate` print.
#pragma once

#include <span>

#include "authoring/calibration.hpp"
#include "authoring/verify.hpp"
#include "report/terminal.hpp"

namespace gpulab::authoring {

std::string to_terminal(const VerifyCheck& check, const report::Style& style);
std::string to_terminal(const Benchmark& benchmark, const report::Style& style);
std::string to_terminal(const Calibration& calibration, const report::Style& style);

// One lab's back ends side by side, over its range of sizes. Empty if it has none.
std::string sizes_to_terminal(std::span<const Benchmark> benchmarks, const report::Style& style);

// The same, over numbers of cores.
std::string scaling_to_terminal(std::span<const Benchmark> benchmarks, const report::Style& style);

}  // namespace gpulab::authoring
