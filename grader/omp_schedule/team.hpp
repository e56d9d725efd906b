// The `omp_schedule` module: a library that is preloaded in front of the OpenMP runtime while
// ThreadSanitizer looks for races. It takes chance out of the verdict.
//
// ThreadSanitizer sees a race only if different threads make the two accesses, and if no lock
// happens to order them. So this library makes the choices that OpenMP leaves to the runtime:
// - chunks of a dynamic or guided loop, and sections, go to the threads in rotation;
// - each `single` goes to another thread than the one before;
// - a team's threads run one at a time, and change over at each barrier and after each lock;
// - a task runs as soon as it is created, on one of the threads that wait at a barrier.
//
// Each choice is one that OpenMP allows, so a correct program stays correct. The threads wait for
// each other with bare futexes, which ThreadSanitizer does not take for synchronisation.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

namespace gpulab::omp_schedule {

// The threads of an outermost parallel region.
class Team {
 public:
  // Waits until it is this thread's turn. If the thread whose turn it is seems to be waiting for
  // another in some way that this library cannot see, all threads run freely from then on.
  void wait_for_turn(int thread);
  void pass_turn(int thread, int size);
  // Passes the turn on, and does the work that it is handed until all threads have arrived.
  void wait_at_barrier(int thread, int size);
  void run_freely();

  // The next of the threads that wait at a barrier with nothing to do, in rotation.
  std::optional<int> next_idle_thread(int size);
  // Returns when that thread has done the work. False if it is no longer idle.
  bool run_on(int thread, const std::function<void()>& work);

 private:
  static constexpr int most_threads = 64;

  enum class State : std::uint8_t { running, idle, claimed, has_work };
  struct Thread {
    std::atomic<State> state = State::running;
    const std::function<void()>* work = nullptr;
  };

  Thread& at(int thread) { return threads_.at(static_cast<std::size_t>(thread)); }
  [[nodiscard]] bool takes_turns() const;
  void announce_change();
  void wait_for_change(std::uint32_t seen);

  std::array<Thread, most_threads> threads_{};
  std::atomic<int> turn_ = 0;
  std::atomic<int> last_given_work_ = 0;
  std::atomic<std::uint32_t> barriers_passed_ = 0;
  std::atomic<std::uint32_t> changes_ = 0;  // Every waiting thread sleeps on this word.
  std::atomic<bool> runs_freely_ = false;
};

}  // namespace gpulab::omp_schedule
