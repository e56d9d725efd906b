#include "omp_schedule/team.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

namespace gpulab::omp_schedule {
namespace {

constexpr long longest_turn_ms = 2000;
constexpr long longest_wait_for_task_ms = 50;
constexpr long wait_for_creator_ms = 5;
constexpr std::uint32_t most_held_tasks = 32;  // In one region.

std::atomic<bool> has_given_up = false;
std::atomic<int> held_tasks_left = 256;  // In the process.

// Returns false if the word still had this value after that time.
bool wait_for_change(std::atomic<std::uint32_t>& word, std::uint32_t value, long milliseconds) {
  const timespec limit{milliseconds / 1000, milliseconds % 1000 * 1'000'000};
  return ::syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, &limit) == 0 || errno != ETIMEDOUT;
}

void wake_all(std::atomic<std::uint32_t>& word) {
  ::syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace

void Team::wait_for_turn(int thread) {
  for (;;) {
    const std::uint32_t turn = turn_;
    if (has_given_up || runs_freely_ || static_cast<int>(turn % most_threads) == thread) return;
    if (wait_for_change(turn_, turn, longest_turn_ms)) continue;
    has_given_up = true;
    run_freely();
  }
}

void Team::pass_turn(int thread, int size, bool is_at_barrier) {
  if (size > most_threads) run_freely();
  if (has_given_up || runs_freely_) return;
  const auto at_barrier = [&](int other) -> auto& {
    return is_at_barrier_.at(static_cast<std::size_t>(other % size));
  };
  at_barrier(thread) = is_at_barrier;
  int next = thread + 1;
  while (next <= thread + size && at_barrier(next)) ++next;
  if (next > thread + size) {
    for (next = size; next > 0; --next) at_barrier(next) = false;
  }
  turn_ = (((turn_ / most_threads) + 1) * most_threads) + static_cast<std::uint32_t>(next % size);
  wake_all(turn_);
}

void Team::run_freely() {
  runs_freely_ = true;
  turn_ += most_threads;
  wake_all(turn_);
}

bool Team::holds_back_next_task() {
  if (!runs_freely_) run_freely();  // A thread takes tasks only once it is at a barrier.
  if (created_tasks_ >= most_held_tasks || held_tasks_left <= 0) return false;
  ++created_tasks_;
  --held_tasks_left;
  return true;
}

void Team::after_task_creation(std::uint32_t started_before) {
  wait_for_change(started_tasks_, started_before, longest_wait_for_task_ms);
}

std::uint32_t Team::start_task() {
  const std::uint32_t number = ++started_tasks_;
  wake_all(started_tasks_);
  return number;
}

// The thread stays busy until the next task has started on another.
void Team::after_task(std::uint32_t number) {
  if (!wait_for_change(started_tasks_, number, wait_for_creator_ms) && created_tasks_ > number) {
    wait_for_change(started_tasks_, number, longest_wait_for_task_ms);
  }
}

}  // namespace gpulab::omp_schedule
