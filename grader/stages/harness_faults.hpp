// Faults in the course's own code, in a lab that has a harness.
//
// That code is the harness, and the lines of the template that a solution has left as they were. A
// leak, an unchecked call or a checker's finding costs a student nothing if it is on such a line,
// and the naive reference has it on the same line. Each site is judged by itself, before findings
// are merged, so the student's own faults of the same kind still count.
#pragma once

#include <optional>
#include <set>

#include "execution/lab_builder.hpp"
#include "model/finding.hpp"

namespace gpulab::stages {

// Call these without a turn on the machine.
class HarnessFaults {
 public:
  explicit HarnessFaults(const execution::LabBuilder& builder) : builder_(&builder) {}

  // `fault` tells this fault from others that the same lines may have.
  bool excuses(const execution::Program& program, const std::string& fault,
               const model::Lines& lines);
  bool excuses(const execution::Program& program, const model::Finding& finding);

  // Those that the naive reference has, such as "leak at main.cpp:12". They are found once, and
  // cached.
  const std::set<std::string>& all();

 private:
  // Where the harness or the template has that line of the program, if either has.
  [[nodiscard]] std::optional<model::SourceLine> place_in_course(
      const execution::Program& program, const model::SourceLine& line) const;

  [[nodiscard]] std::set<std::string> find_in_reference() const;

  const execution::LabBuilder* builder_;
  std::optional<std::set<std::string>> known_;
  bool is_collecting_ =
      false;  // The program is the reference, and each fault is added to the known.
};

}  // namespace gpulab::stages
