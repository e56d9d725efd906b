// What a sandbox sees of the machine, as bwrap's arguments.
//
// It is a list of what to show, all of it read-only: the system's programs, libraries and headers,
// and whatever a back end adds. The only writable places are two file systems in memory.
#pragma once

#include <cstdint>

#include "support/files.hpp"

namespace gpulab::sandbox {

struct View {
  std::vector<fs::path> mounts;   // Each is shown if it exists.
  std::vector<fs::path> devices;  // Patterns such as /dev/nvidia*.
  bool sockets = false;           // Its processes talk to one another over TCP.

  [[nodiscard]] std::vector<fs::path> paths() const;  // The system's, and the mounts, that exist.
  [[nodiscard]] std::vector<fs::path> device_nodes() const;
};

// The `hidden` folders are covered wherever a mount would show them. For example, /usr/share would
// show an installed course.
std::vector<std::string> view_arguments(const View& view, const std::vector<fs::path>& hidden,
                                        std::uint64_t disk_bytes);

}  // namespace gpulab::sandbox
