// What the simulator counted, by the student's own lines, and the advice that follows from it.
#pragma once

#include "execution/symbols.hpp"
#include "protocol/profile.hpp"

namespace gpulab::grading {

// Being slow is no finding.
struct SpeedAdvice {
  std::string topic;  // "coalescing"
  std::optional<execution::SourceLine> line;
  std::string message;
};

struct Counts {
  protocol::Profile profile;      // The busiest kernel first. Files are named as in the submission.
  std::vector<SpeedAdvice> tips;  // Those that promise most come first.
};

Counts study_profile(const execution::Program& program, protocol::Profile profile);

}  // namespace gpulab::grading
