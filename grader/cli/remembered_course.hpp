// A folder that `gpulab start` wrote remembers its course, in a hidden file.
//
// A course's plug-in runs outside the sandbox, and the file may come with somebody else's work. So
// the file counts only if this user has named that course themselves before.
#pragma once

#include "support/files.hpp"

namespace gpulab::cli {

void remember_course(const fs::path& folder, const fs::path& course);

// For a --course that the user gives. It does nothing if the folder remembers no course.
void update_remembered_course(const fs::path& folder, const fs::path& course);

// Empty if the folder remembers none. Throws UsageError if that course cannot be used.
std::string remembered_course(const fs::path& folder);

}  // namespace gpulab::cli
