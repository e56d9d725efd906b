// Collects the source files in folders and archives, within the limits of submission.hpp.
//
// An archive among other files is opened only if those files include no program. Beside a program,
// an archive is most likely an older copy, so it counts as unread only if its code differs.
// A notebook is treated in the same way.
// Archives are read in memory, so no path in an archive can reach the disk.
#pragma once

#include "submission/submission.hpp"

namespace gpulab::submission {

struct Gathered {
  FileSet files;
  std::vector<std::string> passed_over;  // The first few files that are not source.
  std::optional<std::string> refusal;    // With this, there are no files.
  std::vector<std::string> unread;       // Files that were not taken, but may hold code.
  std::vector<fs::path> courses;         // Folders that hold a course.
};

Gathered gather(const Parts& parts, const course::FileRules& rules);

}  // namespace gpulab::submission
