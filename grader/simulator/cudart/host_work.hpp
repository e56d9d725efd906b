// Measures the CPU time of a solution's own host code, for the estimate of its time on a GPU.
//
// The simulator leaves the processor's caches cold, so the few instructions between two runtime
// calls can take far longer here than they would beside a GPU. A larger problem would multiply that
// error. So the first part of every stretch between two calls is not counted.
#pragma once

#include <chrono>
#include <thread>

namespace gpulab::cudart {

class HostWorkMeter {
 public:
  // Keeps the simulator's own work off the meter. Pauses can be nested.
  class Pause {
   public:
    explicit Pause(HostWorkMeter& meter);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    HostWorkMeter* meter_;  // Null on a thread that is not being measured.
  };

  void start();  // Measures the calling thread.
  std::chrono::nanoseconds stop();

 private:
  void end_stretch();

  std::thread::id thread_;
  int pauses_ = 0;
  std::chrono::nanoseconds stretch_start_{};
  std::chrono::nanoseconds total_{};
};

}  // namespace gpulab::cudart
