#include "jobs/scheduler.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"

namespace gpulab::jobs {
namespace {

constexpr int most_fruitless_rounds = 3;

execution::HostContext with_turns(execution::HostContext host, const std::stop_token& stop) {
  host.stop = stop;
  host.wait_for_turn = [stop, waiting = host.waiting](sandbox::Use use) {
    const auto say_why = [&] {
      waiting(use == sandbox::Use::alone
                  ? "Waiting for other gpulab jobs to leave the machine"
                  : "Waiting for another gpulab job, which needs the machine to itself");
    };
    sandbox::MachineLock lock(use, say_why, stop);
    if (stop.stop_requested()) throw Cancelled();
    return lock;
  };
  return host;
}

// "Graded 12 of 300, about 9 min left"
std::string progress_text(std::size_t done, std::size_t total,
                          std::chrono::duration<double> taken) {
  std::string text = fmt::format("Graded {} of {}", done, total);
  if (done == 0 || done == total) return text;
  const double seconds =
      taken.count() * static_cast<double>(total - done) / static_cast<double>(done);
  return text + (seconds < 90 ? fmt::format(", about {:.0f} s left", seconds)
                              : fmt::format(", about {:.0f} min left", seconds / 60));
}

}  // namespace

Scheduler::Scheduler(execution::HostContext host)
    : this_host_(with_turns(std::move(host), stop_.get_token())) {}

model::Result Scheduler::grade(model::GradeRequest request) {
  return std::move(grade(std::vector{std::move(request)}).front());
}

std::vector<model::Result> Scheduler::grade(std::vector<model::GradeRequest> requests) {
  std::vector<Job> jobs;
  jobs.reserve(requests.size());
  for (model::GradeRequest& request : requests) jobs.push_back({std::move(request)});
  std::vector<model::Result> results(jobs.size());
  run(
      jobs, this_host_, [](const Job&) { return false; },
      [&](const Job& job, model::Result result) {
        results[static_cast<std::size_t>(&job - jobs.data())] = std::move(result);
      });
  return results;
}

void Scheduler::grade_into(const Store& store, const std::vector<Job>& jobs,
                           Executor& executor) const {
  run(
      jobs, executor, [&](const Job& job) { return store.has_result(job.key); },
      [&](const Job& job, const model::Result& result) {
        store.save(job.key, result, job.request.options.secret_seeds.value_or(model::Seeds{}));
      });
}

void Scheduler::run(const std::vector<Job>& jobs, Executor& executor,
                    const std::function<bool(const Job&)>& has_result, const Save& save) const {
  std::mutex mutex;
  std::vector<const Job*> left;
  for (const Job& job : jobs) {
    if (!has_result(job)) left.push_back(&job);
  }
  const std::size_t total = left.size();
  const auto start = std::chrono::steady_clock::now();
  // A single job reports its own progress, stage by stage.
  const auto show_progress = [&] {
    if (total > 1)
      host().progress(
          progress_text(total - left.size(), total, std::chrono::steady_clock::now() - start));
  };

  Round round;
  round.unfinished = [&] {
    if (stop_.stop_requested()) throw Cancelled();
    const std::scoped_lock lock(mutex);
    if (std::erase_if(left, [&](const Job* job) { return has_result(*job); }) > 0) show_progress();
    return left;
  };
  round.finish = [&](const Job& job, model::Result result) {
    save(job, std::move(result));
    const std::scoped_lock lock(mutex);
    std::erase(left, &job);
    show_progress();
  };

  show_progress();
  for (int fruitless = 0; !left.empty() && fruitless < most_fruitless_rounds;
       round.is_retry = true) {
    const std::size_t before = left.size();
    executor.run(round);
    fruitless = round.unfinished().size() == before ? fruitless + 1 : 0;
  }
}

}  // namespace gpulab::jobs
