#include "grading/grade.hpp"

#include <fmt/format.h>

#include "grading/candidate.hpp"
#include "support/errors.hpp"

namespace gpulab::grading {

Result without_hidden_cases(Result result) {
  for (CaseOutcome& outcome : result.observed.cases) {
    if (outcome.of.secret && !outcome.failure) outcome.of.shape = {};
  }
  std::erase_if(result.observed.skipped, [](const SkippedCase& one) { return one.of.secret; });
  return result;
}

std::vector<const course::Backend*> backends_to_run(const course::Course& course,
                                                    const course::Assignment& assignment,
                                                    const Options& options) {
  std::vector<const course::Backend*> backends;
  for (const course::Ladder& ladder : assignment.ladders) {
    const course::Backend& backend = course.backend(ladder.backend);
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

Result grade(const trial::Workshop& workshop, const course::Course& course,
             const course::Assignment& assignment, submission::Submission submission,
             const Options& options) {
  trial::Rigs rigs(workshop, course, assignment);
  return Candidate(rigs, std::move(submission), options).finish();
}

}  // namespace gpulab::grading
