// The `sandbox` module: runs one command under limits, and says how it ended.
//
// With Isolation::bubblewrap, the command has no network, and sees only its View and its own files.
// When it ends, so does every process that it started. Where there are no namespaces, the container
// levels keep it from the hidden folders and from the grader. With Isolation::limits_only it can
// read and write whatever the user can, so that level is only for the user's own code.
//
// However a command ends, that is a value. Only a sandbox that does not work throws.
//
// Start with Sandbox, below. supervisor/ has the program that enforces the limits inside.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "protocol/supervision.hpp"
#include "sandbox/isolation.hpp"
#include "sandbox/spawn.hpp"
#include "sandbox/view.hpp"
#include "support/descriptor.hpp"

namespace gpulab::sandbox {

struct Command {
  protocol::Job job;
  View view;
  Descriptors descriptors;  // Beyond the standard three; numbers from 10 up.
};

struct Outcome {
  protocol::Ending ending;
  std::string output;  // stdout and stderr, as one.
  FileSet files;
  double seconds = 0;  // By the supervisor's clock.
};

class Sandbox {
 public:
  Sandbox(Isolation isolation, const fs::path& supervisor, std::vector<fs::path> hidden);

  [[nodiscard]] Isolation isolation() const { return isolation_; }
  [[nodiscard]] const std::optional<fs::path>& cgroup() const { return cgroup_; }
  [[nodiscard]] Outcome run(const Command& command) const;

  // Runs a trivial command. If that fails: what went wrong, and how to fix it.
  [[nodiscard]] std::optional<std::string> problem() const;

 private:
  friend class Process;

  Isolation isolation_;
  fs::path supervisor_;
  std::vector<fs::path> hidden_;
  std::optional<fs::path> cgroup_ = delegated_cgroup();
};

// A command that is running. Use it and destroy it on the thread that made it: bwrap ends with that
// thread, which is how nothing outlives a grader that is killed.
class Process {
 public:
  Process(const Sandbox& sandbox, const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Returns once every thread has stopped, or the command has ended. True if the command was paused
  // already, and has resumed itself since.
  bool pause();
  void resume(const protocol::Budget& budget);

  // True when `descriptor` can be read; false if the command ended first.
  bool wait_for(int descriptor);
  protocol::Ending wait();
  void stop();

  [[nodiscard]] const std::optional<protocol::Ending>& ending() const { return ending_; }
  [[nodiscard]] double seconds() const { return seconds_; }  // Once it has ended.
  [[nodiscard]] std::uint64_t output_size() const;
  [[nodiscard]] std::string output(std::uint64_t from = 0) const;
  [[nodiscard]] FileSet collected() const;  // Once it has ended.

 private:
  protocol::Notice read_notice();

  protocol::Budget budget_;
  std::optional<TemporaryFolder> scratch_;
  Descriptor control_;
  Descriptor output_ = memory_log();
  Descriptor collected_ = memory_file();
  std::optional<Cgroup> cgroup_;
  std::optional<Child> child_;
  std::optional<protocol::Ending> ending_;
  double seconds_ = 0;
};

}  // namespace gpulab::sandbox
