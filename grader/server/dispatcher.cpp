#include "server/dispatcher.hpp"

#include <algorithm>

namespace gpulab::server {

void Dispatcher::start(const Work& work) {
  for (unsigned i = 0; i < workers_; ++i)
    threads_.emplace_back([this, work](const std::stop_token& stop) { serve_queue(stop, work); });
}

void Dispatcher::stop() {
  for (std::jthread& thread : threads_) thread.request_stop();
  changed_.notify_all();
  threads_.clear();
}

void Dispatcher::serve_queue(const std::stop_token& stop, const Work& work) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::optional<QueuedJob> job = queue_.start_next(FairQueue::Clock::now());
    if (!job) {
      changed_.wait_for(lock,
                        std::chrono::milliseconds(500));  // A job may be waiting for its time.
      continue;
    }
    lock.unlock();
    const std::optional<QueuedJob> again = work(*job, [&] {
      const std::scoped_lock inner(mutex_);
      return stop.stop_requested() || cancelled_.contains(job->id);
    });
    lock.lock();
    queue_.finish(job->id, FairQueue::Clock::now());
    if (cancelled_.erase(job->id) == 0 && again) queue_.add(*again);
    changed_.notify_all();
  }
}

std::vector<std::string> Dispatcher::add(const QueuedJob& job) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> replaced;
  if (job.can_be_replaced()) replaced = drop_waiting_jobs_of(job.owner);
  queue_.add(job);
  changed_.notify_one();
  return replaced;
}

std::vector<std::string> Dispatcher::drop_waiting_jobs_of(const std::string& owner) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> ids = queue_.replaceable_jobs_of(owner);
  for (const std::string& id : ids) queue_.remove(id);
  return ids;
}

void Dispatcher::cancel(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  if (!queue_.remove(id) && is_running(id)) cancelled_.insert(id);
}

std::size_t Dispatcher::position_of(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return queue_.position_of(id);
}

std::vector<QueuedJob> Dispatcher::waiting() {
  const std::scoped_lock lock(mutex_);
  return queue_.waiting();
}

std::vector<QueuedJob> Dispatcher::running() {
  const std::scoped_lock lock(mutex_);
  return queue_.running();
}

bool Dispatcher::is_running(const std::string& id) {
  return std::ranges::count(running(), id, &QueuedJob::id) > 0;
}

}  // namespace gpulab::server
