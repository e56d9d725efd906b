#include "grading/candidate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "grading/stages.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::grading {
namespace {

std::set<Stage> stages_for(const Options& options) {
  if (options.only == Stage::build || options.only == Stage::performance) {
    return {Stage::build, *options.only};
  }
  if (!options.is_replay()) {
    std::set<Stage> all = all_stages();
    if (options.timing == Timing::none) all.erase(Stage::performance);
    return all;
  }
  return {Stage::build, Stage::correctness,
          options.fault_line ? Stage::error_handling : options.only.value_or(Stage::correctness)};
}

// Null, with a finding, if that is for a person to decide.
const course::Backend* choose_backend(const course::Course& course,
                                      const course::Assignment& assignment, const Options& options,
                                      Result& result) {
  const std::vector<const course::Backend*> candidates =
      options.backend ? std::vector{&course.backend(*options.backend)}
                      : submission::detect_backends(result.submission.files, course.backends());
  const auto review = [&](std::string code, std::string message, std::string advice) {
    result.observed.findings.push_back({.code = std::move(code),
                                        .effect = Effect::needs_review,
                                        .message = std::move(message),
                                        .advice = std::move(advice)});
    return nullptr;
  };
  if (candidates.size() != 1) {
    std::vector<std::string> titles(candidates.size());
    std::ranges::transform(candidates, titles.begin(), &course::Backend::title);
    return review("ambiguous-backend",
                  fmt::format("The files do not show which back end to grade: they fit {}.",
                              fmt::join(titles, " and ")),
                  "Submit the files of one back end only, or choose one with --backend.");
  }
  result.backend = candidates[0]->name;
  result.backend_title = candidates[0]->title;
  if (assignment.reference_set(result.backend) != nullptr) return candidates[0];
  return review(
      "backend-not-accepted",
      fmt::format("This is {}, which {} does not accept.", candidates[0]->title, assignment.id),
      "`gpulab list` shows the back ends that it accepts.");
}

Finding nothing_to_build(const submission::Submission& submission, const Options& options) {
  if (submission.unreadable) {
    return {.code = "unreadable-submission",
            .effect = Effect::needs_review,
            .message = submission.problem.value_or(""),
            .advice = "Hand in the archive that `gpulab submit` writes."};
  }
  return {
      .code = "build-failed",
      .effect = Effect::not_built,
      .message = submission.problem.value_or(""),
      .advice = "Give the folder that holds your solution.cu or solution.cpp, saved as plain text.",
      .replay = options.check_command};
}

}  // namespace

Candidate::Candidate(execution::LabBuilders& builders, submission::Submission submission,
                     Options options)
    : options_(std::move(options)),
      builders_(&builders),
      result_{.assignment = builders.assignment().id,
              .title = builders.assignment().title,
              .backend = options_.backend ? builders.course().backend(*options_.backend).name : "",
              .isolation = builders.host().sandbox.isolation(),
              .secret_cases = options_.secret.has_value(),
              .replay = options_.is_replay(),
              .submission = std::move(submission),
              .observed = {stages_for(options_), builders.assignment().fault_classes}} {
  if (options_.secret) course::require_references(builders.assignment());
  guarded([&] {
    if (result_.submission.problem) {
      result_.observed.findings.push_back(nothing_to_build(result_.submission, options_));
    } else if (const course::Backend* backend =
                   choose_backend(builders.course(), builders.assignment(), options_, result_)) {
      check(builders.for_backend(*backend, options_.device));
    }
  });
}

void Candidate::guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    result_.observed.grader_error = printable(error.what());
    exam_.reset();
  }
}

void Candidate::check(const execution::LabBuilder& builder) {
  Observations& observed = result_.observed;
  std::erase_if(observed.fault_classes, [&](course::FaultClass kind) {
    return std::ranges::count(builder.backend().fault_classes, kind) == 0;
  });
  result_.compiler = builder.toolchain().compiler().version();
  if (builder.toolchain().has_device()) result_.device = builder.toolchain().device();

  Exam& exam = exam_.emplace(builder, options_, observed);
  if (builder.toolchain().has_device() && options_.only != Stage::build) plan_grading(exam);
  if (!build(exam, result_.submission.files)) {
    exam_.reset();
    return;
  }
  const auto wanted = [&](Stage stage) {
    return observed.stages.contains(stage) && !observed.has(Effect::not_built) &&
           !observed.has(Effect::voids_marks);
  };
  if (options_.only != Stage::build)
    (void)builder.toolchain().device();  // It throws if there is none.
  if (wanted(Stage::correctness)) check_correctness(exam);
  if (wanted(Stage::technique)) check_technique(exam);
  if (wanted(Stage::technique)) check_requirements(exam);
  if (wanted(Stage::safety)) inspect(exam);
  if (observed.did_real_work() && (wanted(Stage::error_handling) || wanted(Stage::safety))) {
    const Survey survey = take_survey(exam);
    if (wanted(Stage::error_handling)) check_error_handling(exam, survey);
    if (wanted(Stage::safety)) check_safety(exam, survey);
  }
  exam.debug_program.reset();  // It is large, and many candidates may wait at once.
  if (!wanted(Stage::performance) || builder.assignment().rubric.performance_marks == 0) return;
  if (builder.reference_set().released) {
    compare_with_records(exam);
  } else if (builder.toolchain().is_simulated()) {
    forecast_performance(exam);
  } else {
    waits_ =
        passes_timed_case(exam, *builder.assignment().timed_case(
                                    builder.backend().name, builder.toolchain().device().kind));
  }
}

bool Candidate::is_untouched_template() const {
  const course::Assignment& assignment = builders_->assignment();
  const fs::path folder = assignment.course_root() / "templates" / assignment.id / result_.backend;
  return !result_.backend.empty() && fs::is_directory(folder) &&
         submission::has_same_code(result_.submission.files, read_folder(folder));
}

// A zero needs certainty, and work that earns nothing may only be what lay beside the real work.
void Candidate::account_for_unread_files() {
  Observations& observed = result_.observed;
  const std::vector<std::string>& unread = result_.submission.unread;
  if (unread.empty() || result_.submission.problem || options_.is_replay()) return;
  const bool earns_nothing =
      !observed.did_real_work() || observed.has(Effect::voids_marks) || is_untouched_template();
  const std::string files = fmt::format(
      "gpulab did not grade these files, which may hold code: {}.", fmt::join(unread, ", "));
  if (!options_.secret || !earns_nothing) {
    if (options_.secret || earns_nothing) observed.notes.push_back(files);
    return;
  }
  for (Finding& finding : observed.findings) {
    if (finding.effect != Effect::needs_review) finding.effect = Effect::none;
  }
  observed.withheld = observed.stages;
  observed.findings.push_back(
      {.code = "unreadable-submission",
       .effect = Effect::needs_review,
       .message = files + " The files that it did grade earn nothing more than the template does, "
                          "so a person will decide the mark.",
       .advice = "Put your solution in the template's own file, and hand in the archive that "
                 "`gpulab submit` writes."});
}

Result Candidate::finish() {
  guarded([&] {
    if (!exam_) return;
    if (waits_ && !result_.observed.speed) measure_performance(*exam_);
    check_device_work(*exam_);
    if (options_.extra == Extra::sizes && result_.observed.speed)
      time_for_write_up(*exam_, *builders_);
    if (options_.extra == Extra::picture) take_picture(*exam_);
  });
  exam_.reset();
  guarded([&] { account_for_unread_files(); });
  std::ranges::stable_sort(result_.observed.findings, {}, &Finding::stage);
  result_.marks = mark(result_.observed, builders_->assignment().rubric);
  return std::move(result_);
}

}  // namespace gpulab::grading
