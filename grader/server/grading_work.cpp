// The half of GradingService that runs on the dispatcher's threads.
#include <fmt/format.h>

#include "classroom/collected.hpp"
#include "report/json.hpp"
#include "report/phrases.hpp"
#include "server/activity.hpp"
#include "server/grading_service.hpp"
#include "server/leaderboard.hpp"
#include "support/display.hpp"

namespace gpulab::server {
namespace {

using namespace std::chrono_literals;

constexpr int most_crashes = 3;
constexpr auto pause_after_failure = 10min;

// The real cause may quote the course's own code, so only staff see it.
constexpr const char* cause_for_students =
    "The course staff can see the cause. Try again in a few minutes.";

QueuedJob after(QueuedJob job, QueuedJob::Clock::duration pause) {
  job.not_before = QueuedJob::Clock::now() + pause;
  return job;
}

}  // namespace

std::optional<QueuedJob> GradingService::work_on(QueuedJob job, const ShouldStop& should_stop) try {
  const std::optional<Lab> lab = labs_->find(job.lab);
  if (!lab || is_disk_full()) return after(job, 2s);
  if (job.kind == JobKind::marking) return mark(job, should_stop);
  if (job.kind != JobKind::prepare) return grade(*lab, job, should_stop);
  prepare(*lab, job, should_stop);
  return std::nullopt;
} catch (const std::exception& error) {
  log_line(fmt::format("The job {} will be tried again: {}", job.id, error.what()));
  return after(job, 10s);
}

WorkerEnd GradingService::run(jobs::WorkKind kind, const std::string& id,
                              const ShouldStop& should_stop) const {
  const jobs::JobFolder folder = table_.folder_of(id);
  fs::remove(folder.result());
  std::vector<std::string> words{Installation::beside_this_program().program(), "job",
                                 name_of(kind), folder.path, "--course=" + settings_.course};
  words.insert(words.end(), settings_.worker_options.begin(), settings_.worker_options.end());
  const WorkerEnd end = run_worker(std::move(words), folder.log(),
                                   std::chrono::seconds(settings_.job_seconds), should_stop);
  return end == WorkerEnd::succeeded && !fs::exists(folder.result()) ? WorkerEnd::failed : end;
}

std::string GradingService::why(WorkerEnd end, const std::string& id) const {
  const std::string log = excerpt(read_file(table_.folder_of(id).log()), 12);
  if (end == WorkerEnd::timed_out)
    return fmt::format("The worker was stopped after {} s.", settings_.job_seconds);
  return std::string(
      trim(end == WorkerEnd::crashed || log.empty() ? "The worker crashed.\n" + log : log));
}

std::optional<QueuedJob> GradingService::grade(const Lab& lab, QueuedJob queued,
                                               const ShouldStop& should_stop) {
  std::optional<JobRecord> job = table_.find(queued.id);
  if (!job || job->state != JobState::queued) return std::nullopt;
  if (job->kind == JobKind::submission) {
    submission::Submission work = classroom::read_entry(
        classroom::Collected(lab.folder()).entry_of(job->id), lab.assignment());
    work.path = ".";
    const model::GradeRequest request = request_for(lab, work, {});
    if (finish_if_graded_before(lab, *job, request)) return std::nullopt;
    table_.write_request(job->id, request);
  }
  const jobs::JobFolder folder = table_.folder_of(job->id);
  make_private_folder(folder.path);
  const WorkerEnd end = run(jobs::WorkKind::grade, job->id, should_stop);
  if (end == WorkerEnd::stopped) return std::nullopt;

  std::optional<model::Result> result = table_.result_of(job->id);
  if ((!result || result->observed.grader_error) && is_disk_full()) return after(queued, 2s);
  if (!result && end == WorkerEnd::crashed && ++queued.crashes < most_crashes) return queued;
  if (!result) result = jobs::failed_grading(lab.assignment(), why(end, job->id));
  if (std::optional<std::string>& error = result->observed.grader_error) {
    // A run is refused if the lab's plug-in does not understand its test case.
    if (end != WorkerEnd::refused || job->kind != JobKind::run) {
      job->problem = std::exchange(*error, cause_for_students);
      log_line(fmt::format("The job {} failed: {}", job->id, job->problem));
    }
    replace_private_file(folder.result(), model::dump(report::json_of(*result)));
  }
  record_result(*job, *result);
  return std::nullopt;
}

void GradingService::record_result(JobRecord& job, const model::Result& result) {
  if (result.observed.grader_error || result.observed.machine_was_busy) job.fingerprint.clear();
  job.headline = report::headline_of(result);
  database_->transaction([&] {
    if (job.kind == JobKind::submission) record_time(*database_, job.account, result);
    record_activity(*database_, job.account, result);
    table_.finish(job);
  });
  job.state = JobState::done;
}

std::optional<QueuedJob> GradingService::mark(QueuedJob job, const ShouldStop& should_stop) {
  const jobs::JobFolder folder = table_.folder_of(job.id);
  const fs::file_time_type retries_before =
      std::max(started_, fs::file_time_type::clock::now() - pause_after_failure);
  // After a crash, submissions are graded one at a time, so that the crash costs only its own.
  replace_private_file(folder.request(),
                       Json{{"assignment", job.lab},
                            {"grades", grades(job.lab)},
                            {"most_gradings", job.crashes > 0 ? 1 : settings_.gradings_at_a_time},
                            {"retries_before", retries_before.time_since_epoch().count()}}
                           .dump());
  const WorkerEnd end = run(jobs::WorkKind::mark, job.id, should_stop);
  if (end == WorkerEnd::stopped) return std::nullopt;
  if (is_disk_full()) return after(job, 2s);

  const std::scoped_lock lock(states_mutex_);
  std::string& status = states_[job.lab].status;
  if (end != WorkerEnd::succeeded) {
    status = "The gradebook is not up to date. " + why(end, job.id);
    log_line(job.lab + ": " + status);
    if (end == WorkerEnd::refused || end == WorkerEnd::failed)
      return after(job, pause_after_failure);
    ++job.crashes;
    return after(job, std::min<std::chrono::seconds>(1s * job.crashes, 60s));
  }
  const Json outcome = Json::parse(read_file(folder.result()));
  if (const std::size_t left = outcome.at("left"); left > 0) {
    status = fmt::format("Still to grade in full: {}.", counted(left, "attempt"));
    return job;
  }
  const std::size_t failed = outcome.at("failed");
  status = failed == 0 ? ""
                       : fmt::format(
                             "Will be graded again in 10 minutes, since the grader failed "
                             "or the machine was busy: {}.",
                             counted(failed, "attempt"));
  job.crashes = 0;
  return failed == 0 ? std::nullopt : std::optional(after(job, pause_after_failure));
}

void GradingService::prepare(const Lab& lab, const QueuedJob& job, const ShouldStop& should_stop) {
  const std::string stamp = lab.course_stamp();
  const jobs::JobFolder folder = table_.folder_of(job.id);
  replace_private_file(folder.request(), Json{{"assignment", job.lab}}.dump());
  const WorkerEnd end = run(jobs::WorkKind::prepare, job.id, should_stop);
  const std::scoped_lock lock(states_mutex_);
  LabState& state = states_[job.lab];
  if (end != WorkerEnd::succeeded) {
    if (end != WorkerEnd::stopped) log_line(job.lab + " cannot be prepared: " + why(end, job.id));
    state.prepared_stamp.clear();  // The next student who needs it has it tried again.
  } else if (state.prepared_stamp == stamp) {
    state.secret_files = Json::parse(read_file(folder.result())).get<std::set<std::string>>();
  }
}

}  // namespace gpulab::server
