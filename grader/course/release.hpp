// The manifest that students get.
#pragma once

#include "course/assignment.hpp"

namespace gpulab::course {

// By back end.
using Records = std::map<std::string, std::vector<RecordedTime>>;

// The manifest without its secret cases and its comments. It has only the back ends in `records`,
// and has those recorded times in place of the references.
std::string released_manifest(const Assignment& assignment, const Records& records);

}  // namespace gpulab::course
