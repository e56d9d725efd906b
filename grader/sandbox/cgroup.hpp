// Hard limits for a command, from the kernel's cgroups (version 2).
//
// The supervisor's polling gives the verdicts, so that a mark is the same with or without these.
// They stop what it cannot: a burst between two polls, memory that it cannot see, and a program
// that undoes its pinning.
#pragma once

#include <optional>

#include "protocol/supervision.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace gpulab::sandbox {

// The cgroup below which gpulab may make its own. There is one if systemd has delegated a cgroup to
// this process, or to a gpulab that started it. This process then moves to a child of it, since a
// cgroup that has limits for its children can have no processes.
std::optional<fs::path> delegated_cgroup();

// Those of "cpuset", "memory" and "pids" that a cgroup gives its children.
std::vector<std::string> controllers_below(const fs::path& cgroup);

// One command's cgroup. The destructor kills whatever is left in it, and removes it.
class Cgroup {
 public:
  Cgroup(const fs::path& delegated, const protocol::Limits& limits);
  Cgroup(const Cgroup&) = delete;
  Cgroup& operator=(const Cgroup&) = delete;
  ~Cgroup();

  // A process joins by writing "0" to this.
  [[nodiscard]] int entrance() const { return entrance_.get(); }
  // Whether it has reached its own limit, as opposed to the machine's.
  [[nodiscard]] bool ran_out_of_memory() const;

 private:
  fs::path folder_;
  Descriptor entrance_;
};

}  // namespace gpulab::sandbox
