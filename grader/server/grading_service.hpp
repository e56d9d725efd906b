// Takes the students' work, and sees each job through to its result.
//
// A submission gets two gradings. The first has only the public cases, and is what the student
// sees. The second is `batch` on the lab's class folder, which grades only the attempts that may
// count, a few at a time, and then writes the gradebook.
#pragma once

#include "server/dispatcher.hpp"
#include "server/job_table.hpp"
#include "server/labs.hpp"
#include "server/settings.hpp"
#include "server/uploads.hpp"
#include "server/worker.hpp"

namespace gpulab::server {

// A line of the server's log.
void log_line(std::string_view text);

class GradingService {
 public:
  // Indexes the submissions that server.db lacks, and starts on whatever is unfinished.
  GradingService(ServeSettings settings, Database& database, Labs& labs);
  GradingService(const GradingService&) = delete;
  GradingService& operator=(const GradingService&) = delete;
  ~GradingService();

  [[nodiscard]] const JobTable& table() const { return table_; }
  [[nodiscard]] Dispatcher& dispatcher() { return dispatcher_; }

  // A check or a run. `job` has its account, kind, time and hash.
  JobRecord try_out(const Lab& lab, JobRecord job, const submission::Submission& work,
                    model::GradeOptions options);
  // Returns once the work is safe on disk. If it throws, no attempt has been used.
  JobRecord submit(const Lab& lab, JobRecord job, const Upload& upload);
  // How many attempts the student's team has used.
  [[nodiscard]] std::size_t attempts_of(const Lab& lab, const std::string& student) const;
  void cancel(const JobRecord& job);

  // The job, with its state as it is now.
  std::optional<JobRecord> find(const std::string& id);
  [[nodiscard]] std::string progress_of(const std::string& id) const;

  // The lab's files that only secret cases read, by their paths in the course. If they are not
  // known yet, this returns nothing, and has a worker find out.
  std::optional<std::set<std::string>> secret_files_of(const Lab& lab);

  // For staff: how far a lab's full grading has got, or why it has stopped. Empty if it is done.
  std::string marking_status_of(const std::string& lab);
  [[nodiscard]] bool is_disk_full() const;

  // Whether the server grades this lab's work. It only rescores a lab that `batch` graded, since
  // that may have been on another device.
  [[nodiscard]] bool grades(const std::string& lab) const;
  void take_over_grading(const std::string& lab);
  void queue_marking(const std::string& lab);

  // Call this now and then. It marks a lab again if its sheets or its files have changed.
  void notice_changes();

 private:
  using ShouldStop = std::function<bool()>;
  struct LabState {
    std::string marked_stamp;
    std::string status;
    std::string prepared_stamp;
    std::optional<std::set<std::string>> secret_files;
  };

  void index_submissions(const std::string& lab);
  [[nodiscard]] model::GradeRequest request_for(const Lab& lab, const submission::Submission& work,
                                                model::GradeOptions options) const;
  [[nodiscard]] std::string fingerprint_of(const Lab& lab,
                                           const model::GradeRequest& request) const;
  bool reuse_result(JobRecord& job);
  // Sets a submission's fingerprint, and finishes it if the same work has a result already.
  bool finish_if_graded_before(const Lab& lab, JobRecord& job, const model::GradeRequest& request);

  // These run on the dispatcher's threads.
  std::optional<QueuedJob> work_on(QueuedJob job, const ShouldStop& should_stop);
  [[nodiscard]] WorkerEnd run(jobs::WorkKind kind, const std::string& id,
                              const ShouldStop& should_stop) const;
  [[nodiscard]] std::string why(WorkerEnd end, const std::string& id) const;
  std::optional<QueuedJob> grade(const Lab& lab, QueuedJob queued, const ShouldStop& should_stop);
  void record_result(JobRecord& job, const model::Result& result);
  std::optional<QueuedJob> mark(QueuedJob job, const ShouldStop& should_stop);
  void prepare(const Lab& lab, const QueuedJob& job, const ShouldStop& should_stop);

  ServeSettings settings_;
  Database* database_;
  Labs* labs_;
  JobTable table_;
  // Results are not reused across a restart, since the machine or gpulab may have changed.
  fs::file_time_type started_ = fs::file_time_type::clock::now();
  std::mutex submitting_;
  std::mutex states_mutex_;
  std::map<std::string, LabState> states_;
  Dispatcher dispatcher_;
};

}  // namespace gpulab::server
