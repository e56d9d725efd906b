#include "jobs/grading_job.hpp"

#include "jobs/intake_checks.hpp"
#include "scoring/scoring.hpp"
#include "stages/combine.hpp"
#include "stages/miscompiled.hpp"
#include "stages/timed_case.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::jobs {
namespace {

std::set<Stage> stages_for(const GradeOptions& options) {
  if (options.only == Stage::build || options.only == Stage::performance)
    return {Stage::build, *options.only};
  if (options.is_replay()) {
    return {Stage::build, Stage::correctness,
            options.fault_line ? Stage::error_handling : options.only.value_or(Stage::correctness)};
  }
  std::set<Stage> all = all_stages();
  if (options.timing == Timing::none) all.erase(Stage::performance);
  return all;
}

Result empty_result(const execution::LabBuilders& builders, const GradeRequest& request) {
  const GradeOptions& options = request.options;
  Result result{.isolation = builders.host().sandbox.isolation(),
                .scope = options.is_replay()    ? Scope::replay
                         : options.secret_seeds ? Scope::all_cases
                                                : Scope::public_cases,
                .only = options.shape || options.fault_line ? std::nullopt : options.only,
                .submission = request.submission,
                .observed = {stages_for(options), builders.assignment().fault_classes}};
  result.name_after(builders.assignment());
  if (options.backend) result.backend = builders.course().backend(*options.backend).name;
  return result;
}

}  // namespace

GradingJob::GradingJob(execution::LabBuilders& builders, const GradeRequest& request)
    : builders_(&builders), options_(request.options), result_(empty_result(builders, request)) {
  if (options_.secret_seeds) course::require_references(builders.assignment());
  record_grader_error([&] {
    const course::Backend* backend =
        backend_for(builders.course(), builders.assignment(), result_.submission, options_);
    if (backend == nullptr) {
      result_.observed.findings.push_back(why_no_backend(builders.course(), result_, options_));
      return;
    }
    result_.backend = backend->name;
    result_.backend_title = backend->title;
    lab_ = &builders.for_backend(*backend, options_.device);
    naive_.emplace(*lab_);
    result_.compiler = lab_->toolchain().compiler().version();
    if (lab_->toolchain().has_device()) result_.device = lab_->device();
    std::erase_if(result_.observed.fault_classes, [&](course::FaultClass kind) {
      return std::ranges::count(backend->fault_classes, kind) == 0;
    });
    run_checks();
  });
}

void GradingJob::run_checks() {
  const bool only_builds = options_.only == Stage::build;
  std::vector<course::Case> cases;
  if (result_.device && !only_builds) {
    stages::CasePlan plan = stages::plan_grading(context());
    cases = std::move(plan.cases);
    add(std::move(plan.seen));
  }

  stages::BuildResult built = stages::build(context(), result_.submission.files);
  add(std::move(built.seen));
  if (!built.program) return;
  program_ = *std::move(built.program);
  is_built_ = true;
  if (!only_builds) (void)lab_->device();  // This throws if there is no device to run on.

  if (should_run(Stage::correctness)) {
    stages::CorrectnessResult checked = stages::check_correctness(context(), cases);
    if (falls_back_to_unoptimised_kernels(stages::suspects_among(checked.seen.cases)))
      checked = stages::check_correctness(context(), cases);
    program_ = std::move(checked.program);
    add(std::move(checked.seen));
  }
  if (should_run(Stage::technique)) add(stages::check_technique(context()));
  if (should_run(Stage::technique)) add(stages::check_lab_rules(context()));
  if (built.checked_programs.empty()) built.checked_programs.push_back(program_);
  for (execution::Program& checked : built.checked_programs) {
    checked.has_unoptimised_kernels = program_.has_unoptimised_kernels;
    if (should_run(Stage::safety)) add(stages::run_checkers(context(), checked));
  }
  if (result_.observed.did_real_work() &&
      (should_run(Stage::error_handling) || should_run(Stage::safety))) {
    const stages::CallSiteTrace trace = stages::trace_call_sites(context());
    program_ = trace.program;
    if (should_run(Stage::error_handling)) add(stages::check_error_handling(context(), trace));
    if (should_run(Stage::safety)) add(stages::check_safety(context(), trace));
  }
  if (should_run(Stage::performance) && lab_->assignment().rubric.performance_marks > 0)
    start_performance_stage();
}

void GradingJob::start_performance_stage() {
  if (lab_->reference_set().released) {
    add(stages::compare_with_recorded_times(context()));
  } else if (!lab_->device().traits().has_clock) {
    add(stages::estimate_speed(context()));
  } else {
    const course::Case timed = *lab_->timed_case();
    stages::StageResult seen;
    waits_for_timing_ = stages::passes_timed_case(context(), timed, seen);
    if (!waits_for_timing_ && falls_back_to_unoptimised_kernels({timed})) {
      seen = {};
      waits_for_timing_ = stages::passes_timed_case(context(), timed, seen);
    }
    add(std::move(seen));
  }
}

bool GradingJob::falls_back_to_unoptimised_kernels(const std::vector<course::Case>& suspects) {
  if (!stages::is_miscompiled(context(), suspects)) return false;
  program_.has_unoptimised_kernels = true;
  result_.observed.notes.push_back(say("note.miscompiled"));
  return true;
}

void GradingJob::run_last_stages() {
  if (waits_for_timing_) add_timing(stages::measure_speed(context()));
  add(stages::check_device_work(context()));
  const Observations& observed = result_.observed;
  if (options_.extra == Extra::sizes && observed.speed)
    add(stages::time_for_write_up(context(), *builders_));
  if (options_.extra == Extra::picture) add(stages::take_picture(context()));
  if (options_.extra == Extra::output || options_.extra == Extra::profile)
    add(stages::try_case(context()));
  if (options_.extra == Extra::saved_case && !observed.cases.empty())
    add(stages::save_case(context(), observed.cases.back().test_case));
}

Result GradingJob::finish() {
  if (is_built_ && !result_.observed.grader_error) record_grader_error([&] { run_last_stages(); });
  record_grader_error([&] { account_for_unread_files(builders_->assignment(), result_); });
  std::ranges::stable_sort(result_.observed.findings, {}, &Finding::stage);
  result_.marks = scoring::mark(result_.observed, builders_->assignment().rubric);
  return std::move(result_);
}

stages::StageContext GradingJob::context() {
  if (!naive_) throw std::logic_error("a stage was started without a back end");
  return {*lab_, options_, result_.observed, program_, *naive_};
}

void GradingJob::add_timing(stages::StageResult timing) {
  waits_for_timing_ = false;
  add(std::move(timing));
}

bool GradingJob::should_run(Stage stage) const {
  const Observations& observed = result_.observed;
  return observed.stages.contains(stage) && !observed.has(Effect::not_built) &&
         !observed.has(Effect::voids_marks);
}

void GradingJob::add(stages::StageResult seen) {
  const std::vector<Finding>& findings = result_.observed.findings;
  const bool had_none = findings.empty();
  stages::combine(result_.observed, std::move(seen));
  if (had_none && !findings.empty() && is_built_ && !options_.is_replay())
    builders_->host().found(findings.front());
}

void GradingJob::record_grader_error(const std::function<void()>& work) {
  try {
    work();
  } catch (const UsageError&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    result_.observed.grader_error = printable(error.what());
    waits_for_timing_ = false;
  }
}

}  // namespace gpulab::jobs
