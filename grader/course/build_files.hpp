// What a lab fills into a back end's Makefile and CMakeLists.txt, for a template that has none.
#pragma once

#include "course/assignment.hpp"
#include "course/backend.hpp"

namespace gpulab::course {

// Whether the files have C sources, and none in another language.
bool is_all_c(const FileSet& files, const Backend& backend);

// The value of each @NAME@ in those files. See docs/formats.md.
std::map<std::string, std::string> build_file_values(const Assignment& assignment,
                                                     const Backend& backend, const FileSet& files);

}  // namespace gpulab::course
