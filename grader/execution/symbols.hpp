// Reads a built program's debug information. That happens in the sandbox, because the student
// controls the file.
#pragma once

#include "execution/program.hpp"
#include "protocol/defect.hpp"

namespace gpulab::execution {

// Turns stacks into the student's lines. It leaves out libraries' headers, the driver, and the
// stubs through which nvcc launches a kernel.
std::map<protocol::Stack, Lines> lines_of_stacks(const HostContext& host, const Program& program,
                                                 const std::vector<protocol::Stack>& stacks);
Lines lines_of_event(const HostContext& host, const Program& program, const protocol::Event* event);

// The lines of device code that the simulator names.
Lines lines_in_kernel(const Program& program, const std::vector<protocol::Line>& lines);

// The demangled names of all symbols, defined or not. Empty if they cannot be read.
std::vector<std::string> linked_symbols(const HostContext& host, const Program& program);

}  // namespace gpulab::execution
