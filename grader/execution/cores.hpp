// Finds out whether other programs are using this machine's cores, and keeps timing off those
// cores.
//
// The machine lock keeps other gpulab jobs away, but nothing else. So a core is tested by spinning
// on it for a moment: a thread that shares its core gets much less processor time than wall time.
#pragma once

#include <chrono>
#include <optional>

#include "support/affinity.hpp"

namespace gpulab::execution {

// Whether any of the first `count` cores that this thread may use is busy. Timed programs are
// pinned to those.
bool is_any_core_busy(unsigned count);

// While this lives, this thread and the programs that it starts use only cores that were idle. It
// waits up to `patience` for `count` idle cores. If there are still too few, it changes nothing.
class QuietCores {
 public:
  QuietCores(unsigned count, std::chrono::seconds patience);
  QuietCores(const QuietCores&) = delete;
  QuietCores& operator=(const QuietCores&) = delete;
  ~QuietCores();

 private:
  Cores before_ = allowed_cores();
};

// How many cores' worth of time a container allows, if it sets a limit.
std::optional<double> processor_quota();

}  // namespace gpulab::execution
