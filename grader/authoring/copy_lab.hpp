// Copies a lab into a course, under a name of the course's own.
#pragma once

#include "course/course.hpp"

namespace gpulab::authoring {

// Its four folders, with its header renamed. Files that labs share are added if they are missing.
// It writes over nothing, and returns the folders that it made.
std::vector<fs::path> copy_lab(const course::Course& from, const course::Assignment& lab,
                               const fs::path& to, const std::string& id,
                               const Installation& installation);

void check_new_id(const std::string& id);

// Writes a new lab's files, which are named from the course's folder, and returns its folders. No
// file is replaced.
std::vector<fs::path> write_lab(const fs::path& course, const std::string& id, FileSet files,
                                const Installation& installation);

}  // namespace gpulab::authoring
