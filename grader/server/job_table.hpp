// The students' checks, runs and submissions: a row of server.db and a folder of jobs/ for each.
//
// A submission's real record is in its lab's collected/. Its row is only an index, which is made
// again if it is lost. Whether a queued job is running is known only to the Dispatcher, so after a
// crash every unfinished job is simply queued.
#pragma once

#include "jobs/job_folder.hpp"
#include "model/result.hpp"
#include "server/database.hpp"
#include "server/fair_queue.hpp"

namespace gpulab::server {

enum class JobState : std::uint8_t { queued, running, done, replaced, cancelled };
constexpr auto names_of(JobState /*tag*/) {
  return std::array{"queued", "running", "done", "replaced", "cancelled"};
}

struct JobRecord {
  std::string id;
  std::string account;
  std::string lab;
  JobKind kind = JobKind::check;
  JobState state = JobState::queued;
  std::chrono::system_clock::time_point received;
  std::string sha256;
  std::int64_t bytes = 0;
  std::string fingerprint;  // Equal for jobs that must have the same result. Empty if it failed.
  std::string headline;
  std::string problem;  // For staff only: why the grader failed.

  [[nodiscard]] QueuedJob for_queue() const { return {id, kind, account, lab}; }
  [[nodiscard]] std::chrono::sys_seconds received_second() const {
    return std::chrono::floor<std::chrono::seconds>(received);
  }
};

class JobTable {
 public:
  JobTable(Database& database, const fs::path& term) : database_(&database), jobs_(term / "jobs") {}

  [[nodiscard]] jobs::JobFolder folder_of(const std::string& id) const { return {jobs_ / id}; }

  void add(const JobRecord& job);
  // These two change only a job that is still queued.
  void drop(const std::string& id, JobState why);
  void finish(const JobRecord& job);
  void queue_again(const std::string& id);
  // Deletes all but the account's newest checks and runs.
  void forget_old_jobs_of(const std::string& account);

  // `rest` is the end of an SQL query, from its condition on.
  template <typename... Values>
  [[nodiscard]] std::vector<JobRecord> where(const std::string& rest,
                                             const Values&... values) const {
    return records_in(database_->rows("SELECT * FROM jobs WHERE " + rest, values...));
  }
  [[nodiscard]] std::optional<JobRecord> find(const std::string& id) const;
  // The oldest first.
  [[nodiscard]] std::vector<JobRecord> submissions_of(const std::string& account,
                                                      const std::string& lab) const;

  void write_request(const std::string& id, const model::GradeRequest& request) const;
  // With the source files. Nothing if the job has no result.
  [[nodiscard]] std::optional<model::Result> result_of(const std::string& id) const;

 private:
  static std::vector<JobRecord> records_in(const Json& rows);

  Database* database_;
  fs::path jobs_;
};

}  // namespace gpulab::server
