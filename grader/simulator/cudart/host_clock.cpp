#include "simulator/cudart/host_clock.hpp"

#include <unistd.h>

#include <cmath>
#include <csignal>

namespace gpulab::cudart {
namespace {

// The signal goes to this thread, whose stack then names the line.
timer_t make_timer(clockid_t clock, int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal;
  event._sigev_un._tid = ::gettid();
  timer_t timer{};
  ::timer_create(clock, &event, &timer);
  return timer;
}

void set_timer(timer_t timer, double seconds) {
  const itimerspec once{
      {}, {static_cast<time_t>(seconds), static_cast<long>(std::fmod(seconds, 1) * 1e9)}};
  ::timer_settime(timer, 0, &once, nullptr);
}

}  // namespace

void HostClock::start(double cpu_seconds, double wall_seconds) {
  if (!timers_) {
    timers_ = {make_timer(CLOCK_THREAD_CPUTIME_ID, SIGXCPU), make_timer(CLOCK_MONOTONIC, SIGALRM)};
  }
  set_timer((*timers_)[0], cpu_seconds);
  set_timer((*timers_)[1], wall_seconds);
}

HostClock::Pause::Pause(HostClock& clock) : clock_(&clock) {
  const itimerspec never{};
  for (std::size_t i = 0; clock.timers_ && i < left_.size(); ++i) {
    ::timer_settime((*clock.timers_)[i], 0, &never, &left_[i]);
  }
}

HostClock::Pause::~Pause() {
  for (std::size_t i = 0; clock_->timers_ && i < left_.size(); ++i) {
    ::timer_settime((*clock_->timers_)[i], 0, &left_[i], nullptr);
  }
}

}  // namespace gpulab::cudart
