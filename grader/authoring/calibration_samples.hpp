// What calibration works from: correct solutions, counted on the simulator and timed on a GPU.
#pragma once

#include "authoring/bench.hpp"
#include "execution/counting.hpp"

namespace gpulab::authoring {

struct CalibrationSample {
  std::string name;
  protocol::Profile counts;  // For the GPU's case.
  execution::TimeEstimate measured;
};

struct LabSamples {
  std::string assignment;
  std::string shape;  // The GPU's case.
  course::Rubric rubric;
  std::vector<CalibrationSample>
      samples;  // The naive reference, the hand-out reference, and then the rest.
};

struct GpuTimes {
  struct Lab {
    std::string shape;
    std::map<std::string, execution::TimeEstimate> solutions;
  };

  std::string device;
  double peak_flops = 0;
  std::map<std::string, Lab> labs;  // By assignment.
};

// Whether the lab's manifest says how the simulator's timed case relates to the GPU's.
bool can_calibrate(const course::Assignment& assignment, const course::Backend& backend);

// Of the lab's references, styles and samples. Throws GraderError if there is no GPU, or if one
// gives a wrong answer.
void add_gpu_times(execution::LabBuilders& builders, const course::Backend& backend,
                   GpuTimes& measured);

// Throws UsageError if one of them has no time.
LabSamples count_samples(execution::LabBuilders& builders, const course::Backend& backend,
                         const GpuTimes& measured);

}  // namespace gpulab::authoring
