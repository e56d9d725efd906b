// The parts from which packages are put together.
#pragma once

#include "course/course.hpp"

namespace gpulab::deploy {

// What anybody may see of a lab, by its path in a course: all but the manifest and the references.
FileSet public_files(const course::Course& course, const course::Assignment& assignment,
                     const std::vector<std::string>& backends, const Kit& kit);

// Rungs, baselines and styles.
FileSet reference_files(const course::Course& course, const course::Assignment& assignment);

// The running gpulab, with the libraries that a bare system lacks, and none of its labs.
FileSet program_files(const Kit& kit);

FileSet below(const std::string& folder, FileSet files);

// The kit's files for one target, with each @NAME@ replaced.
FileSet scripts_of(const Kit& kit, const std::string& target,
                   const std::map<std::string, std::string>& values);

}  // namespace gpulab::deploy
