// Watches a running command until it ends, passes a limit, or the grader says stop.
//
// Limits are polled, because the kernel's own do not fit: an address-space limit breaks CUDA, and a
// CPU limit cannot be renewed for each call. So a command can overshoot for one polling interval.
#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "protocol/supervision.hpp"
#include "supervisor/family.hpp"
#include "support/descriptor.hpp"

namespace gpulab::supervisor {

class Watch {
 public:
  // Make it before the command starts. `own_disk`: the working directory's file system is the
  // job's.
  Watch(const protocol::Limits& limits, bool own_disk);

  protocol::Ending until_end(pid_t command);

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<protocol::Ending> obey_order();
  std::optional<protocol::Ending> reap();
  std::optional<protocol::Cause> limit_passed();
  [[nodiscard]] bool disk_is_full() const;
  [[nodiscard]] bool out_of_time() const;
  [[nodiscard]] bool printed_too_much() const;
  bool pause();
  void ask_for_stack(pid_t process, pid_t thread);

  protocol::Limits limits_;
  bool own_disk_;
  Descriptor child_signals_;
  pid_t command_ = 0;

  std::vector<Task> paused_;  // Empty while the command runs.
  Clock::time_point resumed_at_ = Clock::now();
  std::uint64_t output_before_ = 0;
  std::map<pid_t, double> cpu_seconds_before_;
};

}  // namespace gpulab::supervisor
