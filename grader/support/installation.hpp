// The files that come with gpulab, found beside the running program so that the tree can be moved.
#pragma once

#include "support/files.hpp"

namespace gpulab {

class Installation {
 public:
  // This program is in bin/, or is the server's in lib/gpulab/.
  static Installation beside_this_program() {
    const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    return Installation(
        (folder.filename() == "gpulab" ? folder.parent_path() : folder).parent_path());
  }

  // The course that comes with gpulab.
  [[nodiscard]] fs::path course() const { return prefix_ / "share/gpulab"; }
  // Source that is compiled with assignments and submissions.
  [[nodiscard]] fs::path sdk() const { return prefix_ / "share/gpulab/sdk"; }
  [[nodiscard]] fs::path program() const { return prefix_ / "bin/gpulab"; }
  [[nodiscard]] fs::path server() const { return prefix_ / "lib/gpulab/server"; }
  [[nodiscard]] fs::path web() const { return prefix_ / "share/gpulab/web"; }
  [[nodiscard]] fs::path supervisor() const { return prefix_ / "lib/gpulab/supervisor"; }
  [[nodiscard]] fs::path interposer() const { return prefix_ / "lib/gpulab/interposer.so"; }

  [[nodiscard]] fs::path simulator() const { return prefix_ / "lib/gpulab/simulator.so"; }
  [[nodiscard]] fs::path omp_schedule() const { return prefix_ / "lib/gpulab/omp_schedule.so"; }

 private:
  explicit Installation(fs::path prefix) : prefix_(std::move(prefix)) {}

  fs::path prefix_;
};

}  // namespace gpulab
