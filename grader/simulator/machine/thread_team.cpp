#include "simulator/machine/thread_team.hpp"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <system_error>

namespace gpulab::machine {
namespace {

// The next launch usually comes sooner than a sleeping thread could be woken.
void wait_for_change(const std::atomic<unsigned>& value, unsigned old) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point sleep_at = Clock::now() + std::chrono::microseconds(500);
  while (value == old && Clock::now() < sleep_at) std::this_thread::yield();
  value.wait(old);
}

}  // namespace

ThreadTeam::ThreadTeam(unsigned size) : process_(::getpid()) {
  // The threads inherit this mask, so the program's own threads get all of its signals.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    for (std::size_t member = 1; member < size; ++member)
      threads_.emplace_back([this, member] { serve(member); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): a smaller team will do.
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

ThreadTeam::~ThreadTeam() {
  work_ = nullptr;
  ++round_;
  round_.notify_all();
}

std::size_t ThreadTeam::size() const { return ::getpid() == process_ ? threads_.size() + 1 : 1; }

void ThreadTeam::run(const std::function<void(std::size_t)>& work) {
  work_ = &work;
  busy_ = static_cast<unsigned>(threads_.size());
  ++round_;
  round_.notify_all();
  work(0);
  for (unsigned busy = busy_; busy != 0; busy = busy_) wait_for_change(busy_, busy);
}

void ThreadTeam::serve(std::size_t member) {
  for (unsigned rounds_done = 0;; ++rounds_done) {
    wait_for_change(round_, rounds_done);
    if (work_ == nullptr) return;
    (*work_)(member);
    --busy_;
    busy_.notify_one();
  }
}

}  // namespace gpulab::machine
