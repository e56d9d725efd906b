// What can be decided about a submission from its files alone, without building it.
#pragma once

#include "course/course.hpp"
#include "model/result.hpp"

namespace gpulab::jobs {

using namespace model;

// The back end to grade the files with. Null if there is nothing to build, or if the files fit no
// back end that the lab accepts, or several.
const course::Backend* backend_for(const course::Course& course,
                                   const course::Assignment& assignment,
                                   const submission::Submission& submission,
                                   const GradeOptions& options);

// The finding for a submission that has no such back end.
Finding why_no_backend(const course::Course& course, Result& result, const GradeOptions& options);

// A zero needs certainty. If the graded files earn nothing, and other files may hold the real work,
// this leaves the mark to a person.
void account_for_unread_files(const course::Assignment& assignment, Result& result);

}  // namespace gpulab::jobs
