#include "grading/grade.hpp"

#include <fmt/format.h>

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
    std::set all{Stage::build, Stage::correctness, Stage::technique, Stage::error_handling,
                 Stage::safety};
    if (options.timing != Timing::none) all.insert(Stage::performance);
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
  if (assignment.ladder(result.backend) != nullptr) return candidates[0];
  return review(
      "backend-not-accepted",
      fmt::format("This is {}, which {} does not accept.", candidates[0]->title, assignment.id),
      "`gpulab list` shows the back ends that it accepts.");
}

void examine(const trial::Rig& rig, const Options& options, Result& result) {
  Observations& observed = result.observed;
  std::erase_if(observed.fault_classes, [&](course::FaultClass kind) {
    return std::ranges::count(rig.backend().fault_classes, kind) == 0;
  });
  result.compiler = rig.platform().compiler().version();
  if (rig.platform().has_device()) result.device = rig.platform().device();

  Exam exam{rig, options, observed};
  if (!build(exam, result.submission.files)) return;
  const auto wanted = [&](Stage stage) {
    return observed.stages.contains(stage) && !observed.has(Effect::not_built) &&
           !observed.has(Effect::voids_marks);
  };
  if (wanted(Stage::correctness)) check_correctness(exam);
  if (wanted(Stage::technique)) check_technique(exam);
  if (wanted(Stage::technique)) check_requirements(exam);
  if (wanted(Stage::safety)) inspect(exam);
  if (observed.did_real_work() && (wanted(Stage::error_handling) || wanted(Stage::safety))) {
    const Survey survey = take_survey(exam);
    if (wanted(Stage::error_handling)) check_error_handling(exam, survey);
    if (wanted(Stage::safety)) check_safety(exam, survey);
  }
  if (wanted(Stage::performance) && rig.assignment().rubric.performance_marks > 0) {
    (rig.platform().is_simulated() ? forecast_performance : measure_performance)(exam);
    check_device_work(exam);
  }
  if (options.extra == Extra::sizes && observed.speed) time_sizes(exam);
  if (options.extra == Extra::picture) take_picture(exam);
}

}  // namespace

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
  Result result{.assignment = assignment.id,
                .title = assignment.title,
                .backend = options.backend ? course.backend(*options.backend).name : "",
                .isolation = workshop.sandbox.isolation(),
                .secret_cases = options.secret.has_value(),
                .replay = options.is_replay(),
                .submission = std::move(submission),
                .observed = {stages_for(options), assignment.fault_classes}};
  try {
    if (const auto& problem = result.submission.problem) {
      result.observed.findings.push_back(
          {.code = "build-failed",
           .effect = Effect::not_built,
           .message = *problem,
           .advice =
               "Give the folder that holds your solution.cu or solution.cpp, saved as plain text.",
           .replay = options.check_command});
    } else if (const course::Backend* backend =
                   choose_backend(course, assignment, options, result)) {
      examine(trial::Rig(workshop, assignment, *backend, options.device), options, result);
    }
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    result.observed.grader_error = printable(error.what());
  }
  std::ranges::stable_sort(result.observed.findings, {}, &Finding::stage);
  result.marks = mark(result.observed, assignment.rubric);
  return result;
}

}  // namespace gpulab::grading
