// The files that a program named on the command line needs in a sandbox, and those that it leaves.
#pragma once

#include <map>

#include "support/files.hpp"

namespace gpulab::submission {

// Sources, and the headers that they include, named from the deepest folder that holds them all.
struct Loose {
  FileSet files;
  std::vector<std::string> units;
  std::vector<std::string> include_folders;
};

// Throws UsageError for a source that cannot be read.
Loose gather_sources(const std::vector<std::string>& sources,
                     const std::vector<std::string>& include_folders);

enum class Neighbours : bool { left_out, taken };

// A copy of the current folder for a program to run in.
class Surroundings {
 public:
  static constexpr std::uintmax_t most_bytes = 64U << 20U;
  static constexpr std::size_t most_files = 2000;

  // Takes the files that the arguments name, then others, nearest first, up to those limits.
  explicit Surroundings(std::vector<std::string> arguments,
                        Neighbours neighbours = Neighbours::taken);

  [[nodiscard]] const FileSet& files() const { return files_; }
  // A path that leads out of the folder is replaced by one to a copy inside it.
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }

  // Writes back what the program wrote, but for hidden files and those behind links.
  void keep(const FileSet& written) const;

 private:
  void take_argument(std::string& argument);
  void take_neighbours();

  std::vector<std::string> arguments_;
  FileSet files_;
  std::map<std::string, fs::path> outside_;  // By the copy's name.
};

}  // namespace gpulab::submission
