// Times an assignment's references and baselines against one another, in one run.
#pragma once

#include "stages/sweep.hpp"

namespace gpulab::authoring {

using namespace model;

struct Benchmark {
  struct Row {
    std::string name;
    execution::MedianInterval seconds;
    double speed_up = 0;  // Over the naive reference, by the grader's clock.
    std::optional<execution::DeviceTime> device_time;
    std::optional<std::size_t> lines_changed;  // From the serial version.
    std::optional<double> common_seconds;      // On the case that all back ends share.
  };

  std::string assignment;
  std::string backend;
  execution::Device device;
  std::string compiler;
  std::string shape;
  std::size_t rounds = 0;
  std::vector<Row> rows;
  plugin::Work work;
  std::vector<SweptSize> sizes;
  std::vector<SweptSize> scaling;
  std::string common_shape;

  [[nodiscard]] Row row(std::string_view name) const;
  // The least time that the work's demands leave kernels at the device's peaks, if both are known.
  [[nodiscard]] std::optional<double> limit_seconds() const;
};

// `names` must include "naive". Throws GraderError if one of them gives a wrong answer.
Benchmark run_benchmark(const execution::LabBuilder& builder, const std::vector<std::string>& names,
                        const execution::StoppingRule& rule = {
                            .least_rounds = 21, .most_rounds = 21, .most_seconds = 30});

// The same, for programs that are built, on a real device.
Benchmark time_named_programs(const execution::LabBuilder& builder,
                              const stages::NamedPrograms& named, const course::Case& timed,
                              const execution::StoppingRule& rule);

// Of every reference and baseline.
Benchmark run_whole_benchmark(const execution::LabBuilder& builder);

// Those of a lab's benchmarks that timed a GPU on the case whose scaling `scaled` has.
std::vector<const Benchmark*> beside_scaling(std::span<const Benchmark> all,
                                             const Benchmark& scaled);

// Adds the hand-out and tuned references' times over the lab's range of sizes, and of cores.
void add_sweeps(execution::LabBuilders& builders, const execution::LabBuilder& builder,
                Benchmark& benchmark);

// Adds what sets one back end beside another: times on the CPU's timed case, and lines changed.
void add_comparison(const course::Course& course, const execution::LabBuilder& builder,
                    Benchmark& benchmark);

}  // namespace gpulab::authoring
