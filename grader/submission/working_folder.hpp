// A copy of the current folder for a program to run in, and bringing back what the program wrote.
//
// The copy has limits, so the program may not see a file that exists. Such a file is never
// replaced.
#pragma once

#include <map>

#include "support/files.hpp"

namespace gpulab::submission {

enum class Neighbours : bool { left_out, taken };

class WorkingFolder {
 public:
  static constexpr std::uintmax_t most_bytes = 64U << 20U;
  static constexpr std::size_t most_files = 2000;

  // Copies the files that the arguments name, and the files that strings in the sources name. Then
  // it copies other files, the nearest and smallest first, up to the limits above.
  explicit WorkingFolder(std::vector<std::string> arguments, const FileSet& sources = {},
                         Neighbours neighbours = Neighbours::taken);

  [[nodiscard]] const FileSet& files() const { return files_; }
  // A path that leads out of the folder is replaced by one to a copy inside it.
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }

  // Writes back the files that the program wrote, except hidden files and files behind links.
  // Returns a sentence for each file that had to be saved under another name.
  [[nodiscard]] std::vector<std::string> keep(const FileSet& written) const;

 private:
  void take_argument(std::string& argument);
  void take_files_named_in(const FileSet& sources);
  void take_neighbours();

  std::vector<std::string> arguments_;
  FileSet files_;
  std::map<std::string, fs::path> outside_;  // By the copy's name.
};

}  // namespace gpulab::submission
