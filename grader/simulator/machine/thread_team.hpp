// Threads that do one piece of work together, again and again.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace gpulab::machine {

class ThreadTeam {
 public:
  // The caller's thread counts as one of `size`. The team is smaller if no more can be started.
  explicit ThreadTeam(unsigned size);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  // The child of a fork() has only the thread that called it.
  [[nodiscard]] std::size_t size() const;

  // Calls work(member) on each thread, and waits for all. It must not throw.
  void run(const std::function<void(std::size_t member)>& work);

 private:
  void serve(std::size_t member);

  pid_t process_;
  const std::function<void(std::size_t)>* work_ = nullptr;  // Null tells the threads to end.
  std::atomic<unsigned> round_ = 0;
  std::atomic<unsigned> busy_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace gpulab::machine
