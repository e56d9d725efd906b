// The public part of the grading, as `check` and `submit` run it on a student's own folder.
//
// Each folder's last result is kept. It is shown again for as long as nothing has changed, and is
// compared with the next result otherwise. Replays always run, and are never kept.
#pragma once

#include "cli/invocation.hpp"

namespace gpulab::cli {

// Prints the report too.
model::Result check_own_work(const Invocation& invocation, const course::Course& course,
                             const OwnWork& work, const submission::Submission& sources);

}  // namespace gpulab::cli
