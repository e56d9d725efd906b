// The files that a program named on the command line is built from.
#pragma once

#include <functional>
#include <optional>

#include "support/files.hpp"

namespace gpulab::submission {

// Sources, and the headers that they include, named from the deepest folder that holds them all.
struct StandaloneSources {
  fs::path root;
  FileSet files;
  std::vector<std::string> units;
  std::vector<std::string> include_folders;
  std::string
      build_file;  // A folder's Makefile or CMakeLists.txt. If there is one, it chooses the units.
  std::string target;  // Which of its programs to run, if it links several.
};

// `sources` are files, or one folder. Throws UsageError for a source that cannot be read.
StandaloneSources gather_sources(const std::vector<std::string>& sources,
                                 const std::vector<std::string>& include_folders);

// A source file that was not gathered, but lies near those that were, and passes the test.
std::optional<fs::path> find_nearby(const StandaloneSources& standalone,
                                    const std::function<bool(const fs::path&)>& test);

}  // namespace gpulab::submission
