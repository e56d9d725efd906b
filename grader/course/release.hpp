// The manifest that students get.
#pragma once

#include "course/assignment.hpp"

namespace gpulab::course {

// By back end.
using Records = std::map<std::string, std::vector<RecordedTime>>;

// It has no secret case and no comment, only the back ends of `records`, and those times in place
// of the references.
std::string released_manifest(const Assignment& assignment, const Records& records);

}  // namespace gpulab::course
