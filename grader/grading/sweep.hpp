// Times programs over a lab's range of sizes. No mark rests on this, so the series are short.
#pragma once

#include "trial/timing.hpp"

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
};

// On the simulator, the times are estimates. Call it without the machine lock.
std::vector<SweptSize> sweep(const trial::Rig& rig, const std::vector<trial::Program>& programs,
                             const std::vector<std::string>& names);

// Of the timed case or, on the simulator, of the GPU's case that the estimate is for.
plugin::Work timed_work(const trial::Rig& rig);

}  // namespace gpulab::grading
