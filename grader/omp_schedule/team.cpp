#include "omp_schedule/team.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

namespace gpulab::omp_schedule {
namespace {

constexpr timespec longest_turn{2, 0};

std::atomic<bool> has_given_up = false;

}  // namespace

bool Team::takes_turns() const { return !has_given_up && !runs_freely_; }

void Team::announce_change() {
  ++changes_;
  ::syscall(SYS_futex, &changes_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void Team::wait_for_change(std::uint32_t seen) {
  if (::syscall(SYS_futex, &changes_, FUTEX_WAIT_PRIVATE, seen, &longest_turn) != 0 &&
      errno == ETIMEDOUT) {
    has_given_up = true;
    announce_change();
  }
}

void Team::wait_for_turn(int thread) {
  for (std::uint32_t seen = changes_; takes_turns() && turn_ != thread; seen = changes_)
    wait_for_change(seen);
}

void Team::pass_turn(int thread, int size) {
  if (size > most_threads) run_freely();
  if (!takes_turns()) return;
  int next = thread + 1;
  while (next <= thread + size && at(next % size).state != State::running) ++next;
  if (next > thread + size) {
    turn_ = 0;
    ++barriers_passed_;
  } else {
    turn_ = next % size;
  }
  announce_change();
}

void Team::wait_at_barrier(int thread, int size) {
  if (size > most_threads) run_freely();
  if (!takes_turns()) return;
  const std::uint32_t passed = barriers_passed_;
  Thread& own = at(thread);
  own.state = State::idle;
  pass_turn(thread, size);
  for (;;) {
    const std::uint32_t seen = changes_;
    if (own.state == State::has_work) {
      (*own.work)();
      own.state = State::idle;
      announce_change();
      continue;
    }
    State idle = State::idle;
    if ((barriers_passed_ != passed || !takes_turns()) &&
        own.state.compare_exchange_strong(idle, State::running))
      return;
    wait_for_change(seen);
  }
}

void Team::run_freely() {
  runs_freely_ = true;
  announce_change();
}

std::optional<int> Team::next_idle_thread(int size) {
  for (int step = 1; step <= size && takes_turns(); ++step) {
    const int thread = (last_given_work_ + step) % size;
    if (at(thread).state == State::idle) return last_given_work_ = thread;
  }
  return std::nullopt;
}

bool Team::run_on(int thread, const std::function<void()>& work) {
  Thread& other = at(thread);
  if (State idle = State::idle; !other.state.compare_exchange_strong(idle, State::claimed))
    return false;
  other.work = &work;
  other.state = State::has_work;
  announce_change();
  for (std::uint32_t seen = changes_; other.state == State::has_work; seen = changes_)
    wait_for_change(seen);
  return true;
}

}  // namespace gpulab::omp_schedule
