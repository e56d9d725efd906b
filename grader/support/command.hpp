// Runs one of the system's own programs, outside the sandbox. Never use it for a student's code.
#pragma once

#include <string>
#include <vector>

namespace gpulab {

struct CommandOutput {
  bool succeeded = false;
  std::string output;  // stdout and stderr together.
};

// The first word is looked for on PATH.
CommandOutput run_command(std::vector<std::string> words);

}  // namespace gpulab
