// Fits a GPU's profile to measured times, and says how well the estimate then does.
//
// Half of each lab's solutions are held out of the fit, and the estimate is judged on those. The
// naive and hand-out references are never among them: they define the marks, so theirs are always
// right. The profile that is kept is then fitted to all, since some figures show in only a few
// solutions.
#pragma once

#include "authoring/calibration_samples.hpp"

namespace gpulab::authoring {

// Two marks agree if they are within this share of the speed marks: 2 of 20.
constexpr double agreeing_share = 0.1;

struct Calibration {
  struct Row {
    std::string name;
    bool held_out = false;
    execution::TimeEstimate measured;
    execution::TimeEstimate estimated;
    double measured_share = 0;  // Of the speed marks.
    double estimated_share = 0;
  };
  struct Lab {
    std::string assignment;
    std::string shape;
    std::vector<Row> rows;
    std::optional<double> rank_correlation;  // Of the held-out solutions' times.
    std::optional<double> rank_correlation_of_all;
  };

  course::GpuProfile gpu;
  std::vector<Lab> labs;
  std::size_t held_out = 0;
  std::size_t agreeing = 0;  // Of those.
};

// A figure that no time depends on keeps its value from `start`.
Calibration calibrate(const course::GpuProfile& start, const std::vector<LabSamples>& labs);

// Fits nothing, so that every solution but the two references counts as held out.
Calibration judge_estimate(const course::GpuProfile& gpu, const std::vector<LabSamples>& labs);

}  // namespace gpulab::authoring
