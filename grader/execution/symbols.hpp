// Reads a built program's debug information, in the sandbox, since the student shaped that file.
#pragma once

#include "execution/program.hpp"
#include "protocol/defect.hpp"

namespace gpulab::execution {

struct SourceLine {
  std::string file;  // As in the submission.
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
  [[nodiscard]] std::string text() const;  // "solution.cu:31"
};

// The student's own lines on a stack, innermost first.
using Lines = std::vector<SourceLine>;

// Leaves out libraries' headers, the driver, and the stubs through which nvcc launches a kernel.
std::map<protocol::Stack, Lines> lines_of_stacks(const HostContext& host, const Program& program,
                                                 const std::vector<protocol::Stack>& stacks);
Lines lines_of_event(const HostContext& host, const Program& program, const protocol::Event* event);

// The lines of device code that the simulator names.
Lines lines_in_kernel(const Program& program, const std::vector<protocol::Line>& lines);

// Demangled, defined and undefined alike. None if they cannot be read.
std::vector<std::string> linked_symbols(const HostContext& host, const Program& program);

}  // namespace gpulab::execution
