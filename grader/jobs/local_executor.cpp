#include "jobs/local_executor.hpp"

#include <ranges>

#include "jobs/grading_job.hpp"
#include "jobs/intake_checks.hpp"
#include "support/affinity.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::jobs {
namespace {

struct Waiting {
  const Job* job;
  std::unique_ptr<GradingJob> grading;
};
using TimingGroup = std::vector<Waiting>;

// Jobs can be timed together if they have the same device, and ask for the same kind of timing.
struct TimingKind {
  const execution::LabBuilder* lab;
  Timing timing;
  bool counts_for_marks;

  auto operator<=>(const TimingKind&) const = default;
};

// Times each group on a device of its own, with a share of the cores. A job that is not settled
// here is timed by itself when it finishes, and that also reports any failure of the grader.
void time_groups(const std::vector<TimingGroup>& groups, std::size_t at_once) try {
  std::vector<std::vector<stages::StageContext>> contexts(groups.size());
  std::vector<std::vector<execution::Program>> references;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const Waiting& one : groups[i]) contexts[i].push_back(one.grading->context());
    references.push_back(stages::references_to_time(contexts[i].front()));
  }

  const execution::Turn turn = contexts[0][0].host().wait_for_turn(sandbox::Use::alone);
  std::vector<std::future<void>> running(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    running[i] = std::async(std::launch::async, [&, i] {
      keep_to_share_of_cores(i, groups.size());
      auto timings = stages::measure_speed_together(contexts[i], at_once, references[i], turn);
      for (std::size_t k = 0; k < timings.size(); ++k) {
        if (auto& timing = timings[k]) groups[i][k].grading->add_timing(*std::move(timing));
      }
    });
  }
  for (std::future<void>& one : running) one.get();
} catch (const GraderError&) {  // NOLINT(bugprone-empty-catch): see above.
}

class Waves {
 public:
  Waves(LocalExecutor& executor, const Round& round)
      : executor_(&executor),
        round_(&round),
        jobs_(round.unfinished()),
        threads_(executor.host().jobs) {}

  void run() {
    if (jobs_.size() == 1) {
      const GradeRequest& request = jobs_[0]->request;
      round_->finish(
          *jobs_[0],
          GradingJob(executor_->builders_for(request.course, request.assignment), request)
              .finish());
      return;
    }
    while (next_ < jobs_.size()) {
      parallel_for(threads_, threads_, [&](std::size_t) { check_until_wave_is_full(); });
      while (!waiting_.empty()) {
        const std::vector<TimingGroup> groups = take_groups();
        time_groups(groups, timed_at_once());
        for (const Waiting& one : groups | std::views::join)
          round_->finish(*one.job, one.grading->finish());
      }
    }
  }

 private:
  // Each timed program is a process that holds the timed case's arrays, so a small host times
  // fewer at once.
  [[nodiscard]] std::size_t timed_at_once() const {
    return std::min<std::size_t>(largest_timing_group, 2UL * threads_);
  }

  const Job* take_next() {
    const std::scoped_lock lock(mutex_);
    std::size_t waiting = 0;
    for (const auto& [kind, group] : waiting_) waiting += group.size();
    // Cores stand idle at the end of each wave, so there should be few.
    const std::size_t wave = std::max<std::size_t>(4UL * threads_, most_devices_ * timed_at_once());
    return next_ < jobs_.size() && waiting < wave ? jobs_[next_++] : nullptr;
  }

  // Deals the jobs out among the host's devices.
  execution::LabBuilders& builders_for(const GradeRequest& request) {
    const auto on_device = [&](std::size_t number) -> execution::LabBuilders& {
      return executor_->builders_for(request.course, request.assignment, jobs_.size(), number);
    };
    execution::LabBuilders& first = on_device(0);
    const course::Backend* backend =
        backend_for(first.course(), first.assignment(), request.submission, request.options);
    if (backend == nullptr) return first;
    try {
      const std::size_t devices = std::max<std::size_t>(
          first.for_backend(*backend, request.options.device).toolchain().devices().size(), 1);
      const std::scoped_lock lock(mutex_);
      most_devices_ = std::max(most_devices_, devices);
      return on_device(dealt_++ % devices);
    } catch (const GraderError&) {
      return first;  // The grading will say why there is no device.
    }
  }

  void check_until_wave_is_full() try {
    while (const Job* job = take_next()) {
      auto grading = std::make_unique<GradingJob>(builders_for(job->request), job->request);
      if (!grading->waits_for_timing()) {
        round_->finish(*job, grading->finish());
        continue;
      }
      const GradeOptions& options = job->request.options;
      const std::scoped_lock lock(mutex_);
      const TimingKind kind{&grading->context().lab, options.timing,
                            options.secret_seeds.has_value()};
      waiting_[kind].push_back({job, std::move(grading)});
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    next_ = jobs_.size();  // The other threads start nothing new.
    throw;
  }

  // The groups that can be timed at once: each on a GPU of its own, with cores of its own.
  std::vector<TimingGroup> take_groups() {
    const execution::LabBuilder& first = *waiting_.begin()->first.lab;
    const std::size_t room = std::max(available_cores() / first.toolchain().cores(), 1U);
    std::set<std::size_t> devices_in_use;
    std::vector<TimingGroup> groups;
    for (auto& [kind, waiting] : waiting_) {
      const bool fits_beside = kind.lab->device().traits().is_separate &&
                               kind.lab->backend().name == first.backend().name;
      if (groups.size() == room || (!groups.empty() && !fits_beside) ||
          !devices_in_use.insert(kind.lab->host().device_number).second)
        continue;
      groups.push_back(std::exchange(waiting, {}));
    }
    std::erase_if(waiting_, [](const auto& one) { return one.second.empty(); });
    return groups;
  }

  LocalExecutor* executor_;
  const Round* round_;
  std::vector<const Job*> jobs_;
  unsigned threads_;

  std::mutex mutex_;  // Guards everything below.
  std::map<TimingKind, TimingGroup> waiting_;
  std::size_t next_ = 0;
  std::size_t dealt_ = 0;
  std::size_t most_devices_ = 1;
};

}  // namespace

void LocalExecutor::run(const Round& round) { Waves(*this, round).run(); }

execution::LabBuilders& LocalExecutor::builders_for(const fs::path& course,
                                                    const std::string& assignment,
                                                    std::size_t gradings,
                                                    std::size_t device_number) {
  const std::scoped_lock lock(mutex_);
  const std::tuple key{course, assignment,
                       gradings == 1 ? 1 : std::min<std::size_t>(gradings, host_.jobs + 1),
                       device_number};
  if (const auto found = builders_.find(key); found != builders_.end()) return found->second;
  execution::HostContext host = gradings == 1 ? host_ : host_.for_one_of(gradings);
  host.device_number = device_number;
  const course::Course loaded(course, host_.installation);
  return builders_.try_emplace(key, std::move(host), loaded, loaded.assignment(assignment))
      .first->second;
}

}  // namespace gpulab::jobs
