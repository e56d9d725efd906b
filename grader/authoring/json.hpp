// What `verify`, `bench` and `calibrate` write for `--json`. docs/formats.md lists the fields.
#pragma once

#include "authoring/calibration.hpp"
#include "authoring/verify.hpp"

namespace gpulab::authoring {

std::string to_json(const std::map<std::string, std::vector<VerifyCheck>>& by_assignment);
std::string to_json(const std::vector<Benchmark>& benchmarks);
std::string to_json(const Calibration& calibration);
std::string to_json(const GpuTimes& measured);

// Reads the measured times from the JSON of a calibration. Throws UsageError for any other file.
GpuTimes read_gpu_times(const fs::path& file);

}  // namespace gpulab::authoring
