// Limits the time that a solution's host code takes, not counting the time spent simulating.
//
// The supervisor sees only the sum of the two, so its limits have to be generous. Without this
// clock, a loop that retries a failed call for ever would run for minutes.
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

  // Raises SIGXCPU when the calling thread has used `cpu_seconds`, or SIGALRM when `wall_seconds`
  // have passed. 0 means no limit.
  void start(double cpu_seconds, double wall_seconds);

 private:
  std::optional<std::array<timer_t, 2>> timers_;
};

}  // namespace gpulab::cudart
