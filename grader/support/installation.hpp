// The files that come with gpulab, found beside the running program so that the tree can be moved.
#pragma once

#include "support/files.hpp"

namespace gpulab {

class Installation {
 public:
  static Installation beside_this_program() {
    return Installation(fs::canonical("/proc/self/exe").parent_path().parent_path());
  }

  // The course that comes with gpulab.
  [[nodiscard]] fs::path course() const { return prefix_ / "share/gpulab"; }
  // Source that is compiled with assignments and submissions.
  [[nodiscard]] fs::path sdk() const { return prefix_ / "share/gpulab/sdk"; }
  [[nodiscard]] fs::path program() const { return prefix_ / "bin/gpulab"; }
  [[nodiscard]] fs::path supervisor() const { return prefix_ / "lib/gpulab/supervisor"; }
  [[nodiscard]] fs::path interposer() const { return prefix_ / "lib/gpulab/interposer.so"; }

  [[nodiscard]] fs::path simulator() const { return prefix_ / "lib/gpulab/simulator.so"; }
  [[nodiscard]] fs::path omp_schedule() const { return prefix_ / "lib/gpulab/omp_schedule.so"; }

 private:
  explicit Installation(fs::path prefix) : prefix_(std::move(prefix)) {}

  fs::path prefix_;
};

}  // namespace gpulab
