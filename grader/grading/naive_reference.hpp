// The lab's naive reference solution, as the control for every submission.
//
// It shows which cases this device can run, and that a case which a submission fails can be passed
// at all. What it has done on a case is cached, so a whole class is measured against the same runs.
// Call these without the machine lock.
#pragma once

#include <mutex>

#include "trial/runner.hpp"

namespace gpulab::grading {

class NaiveReference {
 public:
  struct Need {
    bool finishes = true;  // False if it runs out of time, memory or the simulator's budget.
    std::optional<double> instructions;  // On the simulator, if it passes.
  };

  explicit NaiveReference(const trial::Rig& rig) : rig_(&rig) {}

  // Throws a UsageError if it does not build, which is a fault in the course's own files.
  const trial::Program& program();

  Need need_for(const course::Case& of);

  // Throws a GraderError if it fails the case.
  void require_pass(const course::Case& of, plugin::Seed seed);
  // The same, though it has passed before: this shows that the machine works now.
  void require_pass_now(const course::Case& of, plugin::Seed seed);

 private:
  trial::Attempt attempt(const course::Case& of, plugin::Seed seed, sandbox::Use use);
  std::string key_of(const course::Case& of, plugin::Seed seed);

  const trial::Rig* rig_;
  std::mutex mutex_;  // For building it.
  trial::Program program_;
  std::string digest_;  // Of all that a run rests on, but for the case and the seed.
};

}  // namespace gpulab::grading
