// The page that a student gets back.
#pragma once

#include "classroom/class_marks.hpp"
#include "report/html.hpp"

namespace gpulab::classroom {

// A name for it that is safe on any file system, and is no other student's.
std::string feedback_file_of(const std::string& student);

// What lies between the grader's marks and the row's score, in words.
report::StaffAdjustments adjustments_of(const Row& row, const model::Result& result);

// The page names a secret case only if that case failed, and then gives only its shape.
std::string to_feedback(const Row& row, model::Result result);

// The same as plain text, for a platform that cannot hand a page back.
std::string to_text_feedback(const Row& row, model::Result result);

}  // namespace gpulab::classroom
