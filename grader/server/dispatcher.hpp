// The queue, and a thread for each worker. It knows nothing of what the jobs do.
#pragma once

#include <condition_variable>
#include <functional>
#include <set>
#include <thread>

#include "server/fair_queue.hpp"

namespace gpulab::server {

class Dispatcher {
 public:
  // Does one job, and returns it if it is to be queued again. It must not throw.
  using Work = std::function<std::optional<QueuedJob>(const QueuedJob&,
                                                      const std::function<bool()>& should_stop)>;

  explicit Dispatcher(unsigned workers) : workers_(workers), queue_(workers) {}

  void start(const Work& work);
  // Stops the jobs that are running, and returns when their threads have ended.
  void stop();

  // Returns the ids of the jobs that this one replaces.
  std::vector<std::string> add(const QueuedJob& job);
  // Takes the owner's waiting check or run out of the queue, and returns its id.
  std::vector<std::string> drop_waiting_jobs_of(const std::string& owner);
  // Takes a job out of the queue, or stops it.
  void cancel(const std::string& id);

  [[nodiscard]] std::size_t position_of(const std::string& id);  // 0 if it is not waiting.
  [[nodiscard]] std::vector<QueuedJob> waiting();
  [[nodiscard]] std::vector<QueuedJob> running();
  [[nodiscard]] bool is_running(const std::string& id);

 private:
  void serve_queue(const std::stop_token& stop, const Work& work);

  unsigned workers_;
  std::recursive_mutex mutex_;
  std::condition_variable_any changed_;
  FairQueue queue_;
  std::set<std::string> cancelled_;  // Of the running jobs.
  std::vector<std::jthread> threads_;
};

}  // namespace gpulab::server
