// Decides which job runs next. It does no input or output, and has no lock of its own.
//
// The next job goes to the student who has used the least time lately, and a student has one job
// running at most. Full gradings wait for the students' own jobs, but get a turn after every few.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/enum_names.hpp"

namespace gpulab::server {

enum class JobKind : std::uint8_t { check, run, submission, prepare, marking };
constexpr auto names_of(JobKind /*tag*/) {
  return std::array{"check", "run", "submission", "prepare", "marking"};
}

struct QueuedJob {
  using Clock = std::chrono::steady_clock;

  std::string id;
  JobKind kind = JobKind::check;
  std::string owner;  // An account. A job of the server's own has its id here.
  std::string lab;
  Clock::time_point not_before;
  int crashes = 0;

  [[nodiscard]] bool can_be_replaced() const { return kind <= JobKind::run; }
};

class FairQueue {
 public:
  using Clock = QueuedJob::Clock;

  explicit FairQueue(unsigned workers) : workers_(workers) {}

  // If a job with this id is waiting, that one stays, with the earlier of the two times.
  void add(const QueuedJob& job);
  bool remove(const std::string& id);  // False if it is not waiting.
  // The ids of the owner's waiting checks and runs.
  [[nodiscard]] std::vector<std::string> replaceable_jobs_of(const std::string& owner) const;

  std::optional<QueuedJob> start_next(Clock::time_point now);
  void finish(const std::string& id, Clock::time_point now);

  // The waiting jobs in the order in which they are likely to start. Full gradings come last.
  [[nodiscard]] const std::vector<QueuedJob>& waiting();
  [[nodiscard]] std::vector<QueuedJob> running() const;
  // From 1, or 0 if the job is not waiting.
  [[nodiscard]] std::size_t position_of(const std::string& id);

 private:
  struct Running {
    QueuedJob job;
    Clock::time_point since;
  };
  struct Usage {
    double seconds = 0;
    Clock::time_point at;
  };

  [[nodiscard]] double seconds_used_by(const std::string& owner) const;

  unsigned workers_;
  std::vector<QueuedJob> arrivals_;
  std::optional<std::vector<QueuedJob>> in_order_;
  std::vector<Running> running_;
  std::map<std::string, Usage> usage_;
  Clock::time_point latest_;  // When a job last finished.
  int started_since_marking_ = 0;
};

}  // namespace gpulab::server
