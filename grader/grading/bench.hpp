// Times an assignment's references and baselines against one another, in one run.
#pragma once

#include "grading/sweep.hpp"

namespace gpulab::grading {

struct Benchmark {
  struct Row {
    std::string name;
    trial::Estimate seconds;
    double speed_up = 0;  // Over the naive rung, by the grader's clock.
    std::optional<trial::DeviceTime> device_time;
  };

  std::string assignment;
  std::string backend;
  trial::Device device;
  std::string compiler;
  std::string shape;
  std::size_t rounds = 0;
  std::vector<Row> rows;
  plugin::Work work;
  std::vector<SweptSize> sizes;

  [[nodiscard]] Row row(std::string_view name) const;
};

// `names` must include "naive". Throws GraderError if one of them gives a wrong answer.
Benchmark run_benchmark(const trial::Rig& rig, const std::vector<std::string>& names,
                        const trial::StoppingRule& rule = {
                            .least_rounds = 21, .most_rounds = 21, .most_seconds = 30});

// Of every rung and baseline.
Benchmark run_whole_benchmark(const trial::Rig& rig);

// For Benchmark::sizes: the hand-out and tuned rungs.
std::vector<SweptSize> sweep_best_rungs(const trial::Rig& rig);

}  // namespace gpulab::grading
