// What the simulator counted, by the student's own lines, and the advice that follows from it.
#pragma once

#include "protocol/profile.hpp"
#include "trial/symbols.hpp"

namespace gpulab::grading {

// Being slow is no finding.
struct Tip {
  std::string topic;  // "coalescing"
  std::optional<trial::SourceLine> line;
  std::string message;
};

struct Counts {
  protocol::Profile profile;  // The busiest kernel first. Files are named as in the submission.
  std::vector<Tip> tips;      // Those that promise most come first.
};

Counts study_profile(const trial::Program& program, protocol::Profile profile);

}  // namespace gpulab::grading
