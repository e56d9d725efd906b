#include "server/fair_queue.hpp"

#include <algorithm>
#include <cmath>

namespace gpulab::server {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds half_life = std::chrono::minutes(30);
constexpr int jobs_between_markings = 8;

bool is_marking(const QueuedJob& job) { return job.kind == JobKind::marking; }

}  // namespace

void FairQueue::add(const QueuedJob& job) {
  in_order_.reset();
  const auto same = std::ranges::find(arrivals_, job.id, &QueuedJob::id);
  if (same == arrivals_.end()) {
    arrivals_.push_back(job);
    return;
  }
  same->not_before = std::min(same->not_before, job.not_before);
  same->crashes = std::max(same->crashes, job.crashes);
}

bool FairQueue::remove(const std::string& id) {
  in_order_.reset();
  return std::erase_if(arrivals_, [&](const QueuedJob& job) { return job.id == id; }) > 0;
}

std::vector<std::string> FairQueue::replaceable_jobs_of(const std::string& owner) const {
  std::vector<std::string> ids;
  for (const QueuedJob& job : arrivals_) {
    if (job.owner == owner && job.can_be_replaced()) ids.push_back(job.id);
  }
  return ids;
}

double FairQueue::seconds_used_by(const std::string& owner) const {
  const auto found = usage_.find(owner);
  if (found == usage_.end()) return 0;
  return found->second.seconds * std::exp2(Seconds(found->second.at - latest_) / half_life);
}

// A student's check goes before their submissions, which keep their order. Each job is taken to
// cost the same, so a student's second job comes after everybody's first. Between students who have
// used the same time, a check goes first, since somebody is waiting for it.
const std::vector<QueuedJob>& FairQueue::waiting() {
  if (in_order_) return *in_order_;
  std::vector<QueuedJob> jobs = arrivals_;
  std::ranges::stable_partition(jobs, &QueuedJob::can_be_replaced);
  std::map<std::string, std::size_t> arrival;
  for (const QueuedJob& job : arrivals_) arrival.emplace(job.id, arrival.size());
  std::map<std::string, int> jobs_ahead;
  for (const Running& one : running_) ++jobs_ahead[one.job.owner];

  std::map<std::tuple<bool, int, double, bool, std::size_t>, QueuedJob> ranked;
  for (const QueuedJob& job : jobs) {
    ranked.emplace(std::tuple(is_marking(job), jobs_ahead[job.owner]++, seconds_used_by(job.owner),
                              !job.can_be_replaced(), arrival[job.id]),
                   job);
  }
  std::vector<QueuedJob>& ordered = in_order_.emplace();
  for (auto& [rank, job] : ranked) ordered.push_back(std::move(job));
  return ordered;
}

std::vector<QueuedJob> FairQueue::running() const {
  std::vector<QueuedJob> jobs(running_.size());
  std::ranges::transform(running_, jobs.begin(), &Running::job);
  return jobs;
}

std::size_t FairQueue::position_of(const std::string& id) {
  const std::vector<QueuedJob>& jobs = waiting();
  const auto found = std::ranges::find(jobs, id, &QueuedJob::id);
  return found != jobs.end() ? static_cast<std::size_t>(found - jobs.begin()) + 1 : 0;
}

std::optional<QueuedJob> FairQueue::start_next(Clock::time_point now) {
  // If there are several workers, one is kept for the students' own jobs.
  const bool has_room_for_marking =
      std::ranges::count_if(running_, is_marking, &Running::job) < std::max(workers_ - 1, 1U);
  const auto first = [&](bool marking) -> std::optional<QueuedJob> {
    for (const QueuedJob& job : waiting()) {
      const auto has_same_owner = [&](const Running& one) { return one.job.owner == job.owner; };
      if (is_marking(job) == marking && job.not_before <= now &&
          (!marking || has_room_for_marking) && std::ranges::none_of(running_, has_same_owner))
        return job;
    }
    return std::nullopt;
  };
  const bool is_markings_turn = started_since_marking_ >= jobs_between_markings;
  std::optional<QueuedJob> next = first(is_markings_turn);
  if (!next) next = first(!is_markings_turn);
  if (!next) return std::nullopt;
  started_since_marking_ = is_marking(*next) ? 0 : started_since_marking_ + 1;
  remove(next->id);
  running_.push_back({*next, now});
  return next;
}

void FairQueue::finish(const std::string& id, Clock::time_point now) {
  const auto done = std::ranges::find(running_, id, [](const Running& one) { return one.job.id; });
  latest_ = now;
  const std::string& owner = done->job.owner;
  const double seconds = seconds_used_by(owner) + Seconds(now - done->since).count();
  usage_[owner] = {seconds, now};
  running_.erase(done);
  in_order_.reset();
}

}  // namespace gpulab::server
