// Keeps every gpulab on a host, whoever runs it, from using the machine while one of them is
// timing.
//
// Builds and checks share the lock. Timing, and a retry that must run alone, hold it exclusively. A
// thread must not take it twice. Any user could hold the lock for ever, so the wait has a limit.
// After that the work goes ahead, and held() returns false.
#pragma once

#include <chrono>
#include <functional>
#include <stop_token>

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace gpulab::sandbox {

enum class Use : bool { shared, alone };

class MachineLock {
 public:
  // `on_wait` is called once, if the lock is not free within a moment.
  // A request to `stop` ends the wait too.
  explicit MachineLock(Use use, const std::function<void()>& on_wait,
                       const std::stop_token& stop = {},
                       std::chrono::milliseconds patience = std::chrono::minutes(10),
                       const fs::path& folder = "/tmp");

  [[nodiscard]] bool held() const { return held_; }

 private:
  Descriptor lock_;
  bool held_ = false;
};

}  // namespace gpulab::sandbox
