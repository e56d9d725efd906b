// The half of GradingService that answers requests. grading_work.cpp has the workers' half.
#include "server/grading_service.hpp"

#include <fmt/format.h>

#include <iostream>

#include "classroom/collected.hpp"
#include "model/json.hpp"
#include "server/accounts.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"

namespace gpulab::server {
namespace {

constexpr std::int64_t most_submitted_bytes = 512 << 20;  // By one student, for one lab.
constexpr std::uintmax_t least_free_bytes = 16U << 20U;

}  // namespace

void log_line(std::string_view text) { std::cerr << printable(trim(text)) + "\n"; }

GradingService::GradingService(ServeSettings settings, Database& database, Labs& labs)
    : settings_(std::move(settings)),
      database_(&database),
      labs_(&labs),
      table_(database, settings_.term),
      dispatcher_(settings_.workers) {
  for (const std::string& lab : labs.course().assignment_ids()) index_submissions(lab);
  for (const JobRecord& job : table_.where("state = 'queued' ORDER BY received")) {
    for (const std::string& id : dispatcher_.add(job.for_queue()))
      table_.drop(id, JobState::replaced);
  }
  notice_changes();
  dispatcher_.start([this](const QueuedJob& job, const ShouldStop& should_stop) {
    return work_on(job, should_stop);
  });
}

GradingService::~GradingService() { dispatcher_.stop(); }

void GradingService::index_submissions(const std::string& lab) {
  const classroom::Collected collected(fs::path(settings_.term) / "labs" / lab);
  database_->transaction([&] {
    for (const std::string& name : collected.names()) {
      if (table_.find(name)) continue;
      try {
        const classroom::Delivery delivery = collected.read(name);
        if (delivery.job.empty()) continue;
        table_.add({.id = name,
                    .account = delivery.owner,
                    .lab = lab,
                    .kind = JobKind::submission,
                    .received = delivery.time + std::chrono::nanoseconds(delivery.nanoseconds),
                    .sha256 = delivery.sha256});
      } catch (const Json::exception& error) {
        log_line(fmt::format("{}: the record {} is damaged: {}", lab, name, error.what()));
      }
    }
  });
}

model::GradeRequest GradingService::request_for(const Lab& lab, const submission::Submission& work,
                                                model::GradeOptions options) const {
  options.backend = settings_.backend;
  return {settings_.course, lab.id(), work, std::move(options)};
}

std::string GradingService::fingerprint_of(const Lab& lab,
                                           const model::GradeRequest& request) const {
  return digest(fmt::format("{} {} {}", started_.time_since_epoch().count(), lab.course_stamp(),
                            model::dump(model::encode(request))));
}

// Only the student's own results are reused. Otherwise a quick answer would tell them that somebody
// else has the same code.
bool GradingService::reuse_result(JobRecord& job) {
  for (const JobRecord& same :
       table_.where("account = ? AND lab = ? AND fingerprint = ? AND state = 'done' LIMIT 1",
                    job.account, job.lab, job.fingerprint)) {
    const fs::path result = table_.folder_of(same.id).result();
    if (!fs::exists(result)) continue;
    replace_private_file(table_.folder_of(job.id).result(), read_file(result));
    job.headline = same.headline;
    return true;
  }
  return false;
}

bool GradingService::finish_if_graded_before(const Lab& lab, JobRecord& job,
                                             const model::GradeRequest& request) {
  job.fingerprint = fingerprint_of(lab, request);
  if (!reuse_result(job)) return false;
  table_.write_request(job.id, request);
  const std::optional<model::Result> result = table_.result_of(job.id);
  if (result) record_result(job, *result);
  return result.has_value();
}

JobRecord GradingService::try_out(const Lab& lab, JobRecord job, const submission::Submission& work,
                                  model::GradeOptions options) {
  const model::GradeRequest request = request_for(lab, work, std::move(options));
  job.id = random_name(2);
  job.lab = lab.id();
  job.fingerprint = fingerprint_of(lab, request);
  table_.write_request(job.id, request);
  if (reuse_result(job)) job.state = JobState::done;
  table_.add(job);
  for (const std::string& id : job.state == JobState::done
                                   ? dispatcher_.drop_waiting_jobs_of(job.account)
                                   : dispatcher_.add(job.for_queue())) {
    table_.drop(id, JobState::replaced);
    fs::remove_all(table_.folder_of(id).path);
  }
  table_.forget_old_jobs_of(job.account);
  return job;
}

std::size_t GradingService::attempts_of(const Lab& lab, const std::string& student) const {
  std::size_t count = 0;
  for (const std::string& member : lab.standing_of(student).team) {
    count += database_
                 ->row(
                     "SELECT count(*) AS made FROM jobs WHERE account = ? AND lab = ? AND "
                     "kind = 'submission'",
                     member, lab.id())
                 .at("made")
                 .get<std::size_t>();
  }
  return count;
}

JobRecord GradingService::submit(const Lab& lab, JobRecord job, const Upload& upload) {
  job.id = random_name(2);
  job.lab = lab.id();
  job.bytes = std::ssize(upload.archive);
  {
    const std::scoped_lock one_at_a_time(submitting_);
    if (const auto most = lab.policy().most_attempts;
        most && attempts_of(lab, job.account) >= *most) {
      throw HttpError(403, fmt::format("This lab allows {}, and none is left. If you need another, "
                                       "ask the course staff. You can still check your work.",
                                       counted(*most, "attempt")));
    }
    std::int64_t bytes = job.bytes;
    for (const JobRecord& earlier : table_.submissions_of(job.account, job.lab))
      bytes += earlier.bytes;
    // Source alone is never refused, so that large write-ups cannot shut a student out.
    if (bytes > most_submitted_bytes && job.bytes > 256 << 10) {
      throw HttpError(413,
                      fmt::format("Your submissions to this lab would take more than {}. Leave "
                                  "out the large files.",
                                  in_bytes(most_submitted_bytes)));
    }
    const classroom::Collected collected(lab.folder());
    collected.keep(job.id,
                   {.file = job.id,
                    .owner = job.account,
                    .claimed = job.account,
                    .time = job.received_second(),
                    .nanoseconds = (job.received - job.received_second()).count(),
                    .sha256 = job.sha256,
                    .job = job.id,
                    .extension = upload.extension},
                   upload.archive);
    try {
      table_.add(job);
    } catch (...) {
      collected.withdraw(job.id);
      throw;
    }
  }
  // The work has been received, so nothing from here on may fail the request.
  try {
    finish_if_graded_before(lab, job, request_for(lab, upload.work, {}));
  } catch (const std::exception& error) {
    log_line(error.what());
  }
  if (job.state != JobState::done) dispatcher_.add(job.for_queue());
  queue_marking(job.lab);
  return job;
}

void GradingService::cancel(const JobRecord& job) {
  if (job.kind == JobKind::submission)
    throw HttpError(409, "A submission cannot be cancelled. Submit again to replace it.");
  table_.drop(job.id, JobState::cancelled);
  dispatcher_.cancel(job.id);
}

std::optional<JobRecord> GradingService::find(const std::string& id) {
  std::optional<JobRecord> job = table_.find(id);
  if (!job) return job;
  // A backup may have the row but not the result.
  if (job->state == JobState::done && !fs::exists(table_.folder_of(id).result())) {
    if (job->kind != JobKind::submission) return std::nullopt;
    table_.queue_again(id);
    job->state = JobState::queued;
    dispatcher_.add(job->for_queue());
  }
  if (job->state == JobState::queued && dispatcher_.position_of(id) == 0)
    job->state = JobState::running;
  return job;
}

std::string GradingService::progress_of(const std::string& id) const try {
  const std::string doing = printable(read_file(table_.folder_of(id).progress()));
  return doing.empty() ? "Working" : doing;
} catch (const std::exception&) {
  return "Starting";
}

std::optional<std::set<std::string>> GradingService::secret_files_of(const Lab& lab) {
  const std::string stamp = lab.course_stamp();
  const std::scoped_lock lock(states_mutex_);
  LabState& state = states_[lab.id()];
  if (std::exchange(state.prepared_stamp, stamp) != stamp) {
    state.secret_files.reset();
    const std::string id = "prepare-" + lab.id();
    dispatcher_.add({id, JobKind::prepare, id, lab.id()});
  }
  return state.secret_files;
}

void GradingService::queue_marking(const std::string& lab) {
  const std::string id = "marking-" + lab;
  dispatcher_.add({id, JobKind::marking, id, lab});
}

std::string GradingService::marking_status_of(const std::string& lab) {
  const std::string id = "marking-" + lab;
  const bool is_due = dispatcher_.position_of(id) != 0 || dispatcher_.is_running(id);
  const std::scoped_lock lock(states_mutex_);
  const std::string& status = states_[lab].status;
  return status.empty() && is_due ? "The gradebook is being brought up to date." : status;
}

bool GradingService::is_disk_full() const {
  std::error_code unknown;
  return fs::space(settings_.term, unknown).available < least_free_bytes;
}

bool GradingService::grades(const std::string& lab) const {
  return !database_->setting("grades " + lab).empty() ||
         !table_.where("lab = ? AND kind = 'submission' LIMIT 1", lab).empty();
}

void GradingService::take_over_grading(const std::string& lab) {
  database_->set("grades " + lab, "yes");
  queue_marking(lab);
}

void GradingService::notice_changes() {
  for (const Lab& lab : labs_->all()) {
    if (!lab.marks() && !grades(lab.id())) continue;
    const std::string stamp = lab.sheets_stamp() + lab.course_stamp();
    const std::scoped_lock lock(states_mutex_);
    if (std::exchange(states_[lab.id()].marked_stamp, stamp) != stamp) queue_marking(lab.id());
  }
}

}  // namespace gpulab::server
