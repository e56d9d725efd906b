// A built program, and the parts of building one that labs and `gpulab run` share.
#pragma once

#include "execution/toolchain.hpp"

namespace gpulab::execution {

// What a run's working directory starts with: the sources, program_file, and perhaps kernels that
// an earlier run on public input has compiled.
struct Program {
  FileSet files;
  BuildType build_type = BuildType::optimised;
  // A back end's `profile` script. If there is one, it runs the program, with no instruments.
  std::string profiler;
  // The device's own compiler is to leave the kernels unoptimised. See stages/miscompiled.hpp.
  bool has_unoptimised_kernels = false;
};

struct Build {
  std::optional<Program> program;
  protocol::Ending ending;
  std::string log;
  double limit_seconds = 0;
};

struct Builds {
  Build optimised;
  // For the checkers. One that was asked for is missing if the optimised build had failed first.
  std::map<BuildType, Build> checked;
};

// The builds in which this machine's checkers can find something in these sources.
std::vector<BuildType> builds_to_check(const course::Backend& backend, const FileSet& sources);

// Makes the optimised build and those of `checked`, in parallel.
Builds build_all(const HostContext& host, const std::vector<BuildType>& checked,
                 const std::function<Build(BuildType)>& build);

void append(std::vector<std::string>& arguments, const std::string& words);

// Compiles `units`, which are among `sources`, into program_file. Link flags can still be appended.
Compilation compilation_of(const Toolchain& toolchain, BuildType build_type, const FileSet& sources,
                           const std::vector<std::string>& units);

Build build_program(const Toolchain& toolchain, BuildType build_type, const FileSet& sources,
                    const Compilation& compilation);

}  // namespace gpulab::execution
