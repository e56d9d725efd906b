// Reads a built program's debug information, in the sandbox, since the student shaped that file.
#pragma once

#include "protocol/defect.hpp"
#include "trial/program.hpp"

namespace gpulab::trial {

struct SourceLine {
  std::string file;  // As in the submission.
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
  [[nodiscard]] std::string text() const;  // "solution.cu:31"
};

// The student's own lines on a stack, innermost first.
using Lines = std::vector<SourceLine>;

// Leaves out libraries' headers, the driver, and the stubs through which nvcc launches a kernel.
std::map<protocol::Stack, Lines> lines_of_stacks(const Workshop& workshop, const Program& program,
                                                 const std::vector<protocol::Stack>& stacks);
Lines lines_of_event(const Workshop& workshop, const Program& program,
                     const protocol::Event* event);

// The lines of device code that the simulator names.
Lines lines_of_actor(const Program& program, const std::vector<protocol::Line>& lines);

// Demangled, defined and undefined alike. None if they cannot be read.
std::vector<std::string> linked_symbols(const Workshop& workshop, const Program& program);

}  // namespace gpulab::trial
