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
  // Make it before the command starts. `sandboxed`: the working directory's file system and the
  // shared memory segments are the job's alone.
  Watch(const protocol::Limits& limits, bool sandboxed);

  protocol::Ending until_end(pid_t command);

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<protocol::Ending> obey_order();
  std::optional<protocol::Ending> reap();
  [[nodiscard]] bool disk_is_full() const;
  [[nodiscard]] bool out_of_time() const;
  [[nodiscard]] bool printed_too_much() const;
  [[nodiscard]] bool has_run_while_paused() const;
  // These say which limit has been passed, if any.
  [[nodiscard]] std::optional<protocol::Cause> too_much_taken(
      const std::vector<Task>& processes) const;
  std::optional<protocol::Cause> limit_passed();
  std::optional<protocol::Cause> pause();
  std::optional<protocol::Cause> keep_paused();
  void ask_for_stack(pid_t process, pid_t thread);

  protocol::Limits limits_;
  bool sandboxed_;
  Descriptor child_signals_;
  pid_t command_ = 0;

  std::vector<Task> paused_;  // Empty while the command runs.
  std::chrono::nanoseconds cpu_time_when_paused_{};
  bool woke_itself_ = false;
  Clock::time_point resumed_at_ = Clock::now();
  std::uint64_t output_before_ = 0;
  std::map<pid_t, double> cpu_seconds_before_;
};

}  // namespace gpulab::supervisor
