#include "grading/grade.hpp"

#include <fmt/format.h>

#include "grading/candidate.hpp"
#include "support/errors.hpp"

namespace gpulab::grading {

Result without_hidden_cases(Result result) {
  for (CaseOutcome& outcome : result.observed.cases) {
    if (outcome.test_case.secret && !outcome.failure) outcome.test_case.shape = {};
  }
  std::erase_if(result.observed.skipped,
                [](const SkippedCase& one) { return one.test_case.secret; });
  return result;
}

std::vector<const course::Backend*> backends_to_run(const course::Course& course,
                                                    const course::Assignment& assignment,
                                                    const Options& options) {
  std::vector<const course::Backend*> backends;
  for (const course::ReferenceSet& reference_set : assignment.reference_sets) {
    const course::Backend& backend = course.backend(reference_set.backend);
    if (options.backend && &course.backend(*options.backend) != &backend) continue;
    if (options.device && !backend.runs_on(*options.device)) continue;
    backends.push_back(&backend);
  }
  if (backends.empty()) {
    throw UsageError(
        fmt::format("{} has no back end that fits --backend and --device.", assignment.id));
  }
  return backends;
}

Result grade(const execution::HostContext& host, const course::Course& course,
             const course::Assignment& assignment, submission::Submission submission,
             const Options& options) {
  execution::LabBuilders builders(host, course, assignment);
  return Candidate(builders, std::move(submission), options).finish();
}

}  // namespace gpulab::grading
