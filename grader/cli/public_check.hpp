// The public part of the grading, as `check` and `submit` run it on a student's own folder.
//
// Each folder's last report is kept under a digest of all that it rests on, and is shown again for
// as long as that is the same. Replays always run.
#pragma once

#include "cli/invocation.hpp"

namespace gpulab::cli {

// Delivers the report.
Exit check_own_work(const Invocation& invocation, const course::Course& course, const OwnWork& work,
                    submission::Submission sources);

}  // namespace gpulab::cli
