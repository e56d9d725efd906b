// Limits the time that a solution's host code takes, leaving out the time spent simulating.
//
// The supervisor sees only the sum, so its limits have to be wide. Without this, a loop that
// retries a failed call for ever would run for minutes.
#pragma once

#include <array>
#include <ctime>
#include <optional>

namespace gpulab::cudart {

class HostClock {
 public:
  class Pause {
   public:
    explicit Pause(HostClock& clock);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    HostClock* clock_;
    std::array<itimerspec, 2> left_{};
  };

  // Raises SIGXCPU once the calling thread has worked for so long, or SIGALRM once so much time has
  // passed. 0 is never.
  void start(double cpu_seconds, double wall_seconds);

 private:
  std::optional<std::array<timer_t, 2>> timers_;
};

}  // namespace gpulab::cudart
