// Results as JSON, in the format that docs/formats.md fixes.
#pragma once

#include "grading/audit.hpp"
#include "grading/calibration.hpp"
#include "grading/verify.hpp"

namespace gpulab::report {

std::string to_json(const grading::Result& result);
std::string to_json(const grading::StandaloneCheck& audit);
std::string to_json(const std::vector<grading::Benchmark>& benchmarks);
std::string to_json(const std::map<std::string, std::vector<grading::Verdict>>& by_assignment);
std::string to_json(const grading::Calibration& calibration);
std::string to_json(const grading::GpuTimes& measured);
// The measured times in a file of that. Throws UsageError if it is none.
grading::GpuTimes read_gpu_times(const fs::path& file);

std::string to_json(const std::vector<course::Assignment>& assignments);

// One thing that `doctor` tried.
struct DoctorCheck {
  std::string subject;
  bool works = false;
  std::string text;
};
std::string to_json(const std::vector<DoctorCheck>& checks);

}  // namespace gpulab::report
