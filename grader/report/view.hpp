// The page of `gpulab view`: one file that loads nothing.
//
// The submission's output reaches its script only as arrays of numbers, and its text only escaped.
#pragma once

#include "model/result.hpp"
#include "report/words.hpp"

namespace gpulab::report {

// `body` is the lab's own markup and script.
std::string to_view(const Result& result, const Picture& picture, const std::string& body);

}  // namespace gpulab::report
