// The `omp_schedule` module: a library that is preloaded in front of the OpenMP runtime while
// ThreadSanitizer looks for races. It takes chance out of the verdict.
//
// ThreadSanitizer sees a race only if different threads make the two accesses, and if no lock
// happens to order them. So this library makes the choices that OpenMP leaves to the runtime:
// - chunks of a dynamic or guided loop, and sections, go to the threads in rotation;
// - each `single` goes to another thread than the one before;
// - a team's threads run one at a time, and change over at each barrier and after each lock;
// - the first tasks of a region are held back until another thread has had time to take one.
//
// Each choice is one that OpenMP allows, so a correct program stays correct. The threads wait for
// each other with bare futexes, which ThreadSanitizer does not take for synchronisation.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace gpulab::omp_schedule {

// The threads of an outermost parallel region.
class Team {
 public:
  // Waits until it is this thread's turn. If the thread whose turn it is seems to be waiting for
  // another in some way that this library cannot see, all threads run freely from then on.
  void wait_for_turn(int thread);
  // `is_at_barrier` keeps the thread from another turn until all have reached the barrier.
  void pass_turn(int thread, int size, bool is_at_barrier);
  void run_freely();

  // Call these just after the thread has created a task, and around the task's own code.
  void after_task_creation(std::uint32_t started_before);
  [[nodiscard]] std::uint32_t started_tasks() const { return started_tasks_; }
  std::uint32_t start_task();
  void after_task(std::uint32_t number);
  // Whether the next task is one of the first, which are held back.
  bool holds_back_next_task();

 private:
  static constexpr int most_threads = 64;

  // The thread whose turn it is, plus most_threads times the number of turns so far.
  std::atomic<std::uint32_t> turn_ = 0;
  std::array<std::atomic<bool>, most_threads> is_at_barrier_{};
  std::atomic<bool> runs_freely_ = false;
  std::atomic<std::uint32_t> created_tasks_ = 0;
  std::atomic<std::uint32_t> started_tasks_ = 0;
};

}  // namespace gpulab::omp_schedule
