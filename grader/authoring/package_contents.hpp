// The parts from which packages are put together.
#pragma once

#include "course/course.hpp"

namespace gpulab::authoring {

// A lab's files by their paths in a course, but for the manifest and the references. The secret
// cases' data is among them.
FileSet public_files(const course::Course& course, const course::Assignment& assignment,
                     const std::vector<std::string>& backends, const Installation& installation);

// References, baselines and styles.
FileSet reference_files(const course::Course& course, const course::Assignment& assignment);

// The running gpulab, with the libraries that a bare system lacks, and none of its labs.
FileSet program_files(const Installation& installation);

// 34, if a program or a library among the files needs glibc 2.34.
int newest_glibc_needed_by(const FileSet& files);

FileSet below(const std::string& folder, FileSet files);

// gpulab's files for one target, with each @NAME@ replaced.
FileSet scripts_of(const Installation& installation, const std::string& target,
                   const std::map<std::string, std::string>& values);

}  // namespace gpulab::authoring
