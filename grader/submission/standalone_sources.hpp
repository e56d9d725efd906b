// The files that a program named on the command line is built from.
#pragma once

#include "support/files.hpp"

namespace gpulab::submission {

// Sources, and the headers that they include, named from the deepest folder that holds them all.
struct StandaloneSources {
  FileSet files;
  std::vector<std::string> units;
  std::vector<std::string> include_folders;
};

// Throws UsageError for a source that cannot be read.
StandaloneSources gather_sources(const std::vector<std::string>& sources,
                                 const std::vector<std::string>& include_folders);

}  // namespace gpulab::submission
