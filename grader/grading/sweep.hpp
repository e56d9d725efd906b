// Times programs over a lab's range of sizes, or of cores. No mark rests on this, so the series are
// short.
#pragma once

#include "execution/lab_builders.hpp"
#include "execution/timing.hpp"

namespace gpulab::grading {

struct SweptSize {
  struct Time {
    std::string name;
    double seconds = 0;
    std::optional<double> kernel_seconds;
  };

  std::string shape;
  std::string label;
  plugin::Work work;
  std::vector<Time> times;  // None if a program gave no right answer.

  [[nodiscard]] const Time* find(std::string_view name) const;
};

// The name of a lab's serial solution among the times.
constexpr const char* one_core_name = "one core";

struct NamedProgram {
  std::string name;
  execution::Program program;
};
using NamedPrograms = std::vector<NamedProgram>;

NamedPrograms named_references(const execution::LabBuilder& builder,
                               const std::vector<std::string>& names);

// On the simulator, the times are estimates. Call these without the machine lock.
std::vector<SweptSize> time_cases(const execution::LabBuilder& builder, const NamedPrograms& field,
                                  const std::vector<course::SweptCase>& cases);

// On the manifest's sizes for this device.
std::vector<SweptSize> sweep(const execution::LabBuilder& builder, const NamedPrograms& field);

// Adds the times of the manifest's serial solution, if it has one.
void add_one_core(execution::LabBuilders& builders, std::vector<SweptSize>& sizes);

// A row for each of the manifest's counts that this machine has the cores for.
std::vector<SweptSize> time_scaling(const execution::LabBuilder& builder,
                                    const NamedPrograms& field);

// Of the timed case or, on the simulator, of the GPU's case that the estimate is for.
plugin::Work timed_work(const execution::LabBuilder& builder);

}  // namespace gpulab::grading
