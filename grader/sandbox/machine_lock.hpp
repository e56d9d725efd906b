// Keeps every gpulab on a host, whoever runs it, off the machine while one of them is timing.
//
// Builds and checks share the lock; timing, and a retry that must run alone, hold it exclusively.
// A thread must not take it twice. Any user can sit on the lock, so waiting has an end: after that
// the work goes ahead, and held() says that it was not alone.
#pragma once

#include <chrono>
#include <functional>

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace gpulab::sandbox {

enum class Use : bool { shared, alone };

class MachineLock {
 public:
  // `on_wait` is called once, if the lock is not free within a moment.
  explicit MachineLock(Use use, const std::function<void()>& on_wait,
                       std::chrono::milliseconds patience = std::chrono::minutes(10),
                       const fs::path& folder = "/tmp");

  [[nodiscard]] bool held() const { return held_; }

 private:
  Descriptor lock_;
  bool held_ = false;
};

}  // namespace gpulab::sandbox
