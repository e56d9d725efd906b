// The lab's naive reference solution, as the control for every submission.
//
// It shows which cases this device can run, and that a case which a submission fails can be passed
// at all. What it has done on a case is cached, so a whole class is measured against the same runs.
// Call these without a turn on the machine.
#pragma once

#include <mutex>

#include "execution/runner.hpp"
#include "stages/harness_faults.hpp"

namespace gpulab::stages {

class NaiveReference {
 public:
  struct Need {
    bool finishes = true;  // False if it runs out of time, memory or the simulator's budget.
    std::optional<double> instructions;  // On the simulator, if it passes.
  };

  explicit NaiveReference(const execution::LabBuilder& builder)
      : harness_faults(builder), builder_(&builder) {}

  HarnessFaults harness_faults;

  // Throws a UsageError if it does not build, which is a fault in the course's own files.
  const execution::Program& program();

  Need need_for(const course::Case& test_case);

  // Throws a GraderError if it fails the case.
  void require_pass(const course::Case& test_case, plugin::Seed seed);
  // The same, though it has passed before: this shows that the machine works now.
  void require_pass_now(const course::Case& test_case, plugin::Seed seed);

 private:
  execution::CaseRun run_case(const course::Case& test_case, plugin::Seed seed, sandbox::Use use);
  std::string key_of(const course::Case& test_case, plugin::Seed seed);

  const execution::LabBuilder* builder_;
  std::mutex mutex_;  // For building it.
  execution::Program program_;
  std::string digest_;  // Of all that a run rests on, but for the case and the seed.
};

}  // namespace gpulab::stages
