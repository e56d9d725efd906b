#include "jobs/intake_checks.hpp"

#include <fmt/format.h>

namespace gpulab::jobs {
namespace {

std::vector<const course::Backend*> fitting_backends(const course::Course& course,
                                                     const submission::Submission& submission,
                                                     const GradeOptions& options) {
  if (options.backend) return {&course.backend(*options.backend)};
  return submission::detect_backends(submission.files, course.backends());
}

Finding for_review(FindingCode code, const std::string& key, std::vector<Fact> facts) {
  return {.code = code,
          .effect = Effect::needs_review,
          .message = say(key, std::move(facts)),
          .advice = say(key + ".advice")};
}

bool is_untouched_template(const course::Assignment& assignment, const Result& result) {
  if (!result.backend) return false;
  const fs::path folder = assignment.course_root() / "templates" / assignment.id / *result.backend;
  return fs::is_directory(folder) &&
         submission::has_same_code(result.submission.files, read_folder(folder));
}

}  // namespace

const course::Backend* backend_for(const course::Course& course,
                                   const course::Assignment& assignment,
                                   const submission::Submission& submission,
                                   const GradeOptions& options) {
  if (submission.problem) return nullptr;
  const std::vector<const course::Backend*> fitting = fitting_backends(course, submission, options);
  return fitting.size() == 1 && assignment.reference_set(fitting[0]->name) != nullptr ? fitting[0]
                                                                                      : nullptr;
}

Finding why_no_backend(const course::Course& course, Result& result, const GradeOptions& options) {
  const submission::Submission& submission = result.submission;
  if (submission.problem && submission.unreadable) {
    return {.code = FindingCode::unreadable_submission,
            .effect = Effect::needs_review,
            .message = *submission.problem,
            .advice = say("submission.unreadable.advice")};
  }
  if (submission.problem) {
    return {.code = FindingCode::build_failed,
            .effect = Effect::not_built,
            .message = *submission.problem,
            .advice = say("submission.empty.advice"),
            .replay = options.check_command};
  }
  const std::vector<const course::Backend*> fitting = fitting_backends(course, submission, options);
  if (fitting.size() != 1) {
    std::vector<std::string> titles(fitting.size());
    std::ranges::transform(fitting, titles.begin(), &course::Backend::title);
    return for_review(FindingCode::ambiguous_backend, "backend.ambiguous",
                      {{"backends", fmt::format("{}", fmt::join(titles, " and "))}});
  }
  result.backend = fitting[0]->name;
  result.backend_title = fitting[0]->title;
  return for_review(FindingCode::backend_not_accepted, "backend.not-accepted",
                    {{"backend", fitting[0]->title}, {"lab", result.assignment}});
}

void account_for_unread_files(const course::Assignment& assignment, Result& result) {
  Observations& observed = result.observed;
  const std::vector<std::string>& unread = result.submission.unread;
  if (unread.empty() || result.submission.problem || result.scope == Scope::replay) return;
  const bool counts_for_marks = result.scope == Scope::all_cases;
  const bool earns_nothing = !observed.did_real_work() || observed.has(Effect::voids_marks) ||
                             is_untouched_template(assignment, result);
  const std::string files = fmt::format("{}", fmt::join(unread, ", "));
  if (counts_for_marks != earns_nothing)
    observed.notes.push_back(say("submission.unread-files", {{"files", files}}));
  if (!counts_for_marks || !earns_nothing) return;

  for (Finding& finding : observed.findings) {
    if (finding.effect != Effect::needs_review) finding.effect = Effect::none;
  }
  observed.withheld = observed.stages;
  observed.findings.push_back(for_review(FindingCode::unreadable_submission,
                                         "submission.unread-files",
                                         {{"files", files}, {"review", true}}));
}

}  // namespace gpulab::jobs
