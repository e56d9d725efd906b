// What has changed between two checks of a student's folder.
#pragma once

#include "model/result.hpp"
#include "report/words.hpp"

namespace gpulab::report {

// A sentence for each change. It compares findings by their codes, because lines move as a student
// edits.
std::vector<Message> changes_between(const Result& before, const Result& now);

}  // namespace gpulab::report
