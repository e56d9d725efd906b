// Times programs over a lab's range of sizes, or of cores. No mark rests on this, so the series are
// short.
#pragma once

#include "execution/lab_builders.hpp"
#include "execution/timing.hpp"
#include "stages/stage_context.hpp"

namespace gpulab::stages {

struct NamedProgram {
  std::string name;
  execution::Program program;
};
using NamedPrograms = std::vector<NamedProgram>;

NamedPrograms named_references(const execution::LabBuilder& builder,
                               const std::vector<std::string>& names);

// On the simulator, the times are estimates. Call these without a turn on the machine.
std::vector<SweptSize> time_cases(const execution::LabBuilder& builder, const NamedPrograms& named,
                                  const std::vector<course::SweptCase>& cases);

// On the manifest's sizes for this device.
std::vector<SweptSize> sweep(const execution::LabBuilder& builder, const NamedPrograms& named);

// Adds the times of the manifest's serial solution, if it has one.
void add_one_core(execution::LabBuilders& builders, std::vector<SweptSize>& sizes);

// A row for each of the manifest's counts that this machine has the cores for.
std::vector<SweptSize> time_scaling(const execution::LabBuilder& builder,
                                    const NamedPrograms& named);

// Of the timed case or, on the simulator, of the GPU's case that the estimate is for.
plugin::Work timed_work(const execution::LabBuilder& builder);

}  // namespace gpulab::stages
