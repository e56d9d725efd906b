// The conversation between the grader and the supervisor, the first process of a sandbox.
//
// No host folder is writable in a sandbox. Files go in with the Job, and come out the same way.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace gpulab::protocol {

// The descriptors that the supervisor inherits. The command inherits none of them.
constexpr int control_descriptor = 3;
constexpr int job_descriptor = 4;
constexpr int collected_descriptor = 5;

// The command's working directory has this name. In a variable, work_placeholder is its full path.
constexpr const char* work_folder_name = "gpulab-work";
constexpr const char* work_placeholder = "{work}";

// Relative path to content.
using FileSet = std::map<std::string, std::string>;

// The limits on one period of running: from the start, or from a resume, to the next pause.
struct Budget {
  // This applies to the busiest thread, so that neither the number of cores nor other load changes
  // a verdict.
  double cpu_seconds = 10;
  double wall_seconds = 30;
  std::uint64_t output_bytes = 1U << 20U;

  static auto fields(auto& self) {
    return std::tie(self.cpu_seconds, self.wall_seconds, self.output_bytes);
  }
};

struct Limits {
  Budget budget;
  std::uint64_t memory_bytes = 2048ULL << 20U;  // Resident, over all processes.
  std::uint64_t disk_bytes = 256U << 20U;
  std::uint32_t threads = 512;       // Over all processes.
  std::uint32_t pinned_cores = 0;    // The number of cores to run on, or 0 for all.
  bool has_fixed_addresses = false;  // Turns address randomisation off, where that is allowed.

  static auto fields(auto& self) {
    return std::tie(self.budget, self.memory_bytes, self.disk_bytes, self.threads,
                    self.pinned_cores, self.has_fixed_addresses);
  }
};

// How the supervisor confines the command, where bubblewrap is not available.
struct Confinement {
  bool own_user = false;
  bool landlock = false;  // Then it reaches only these paths, and its working directory.
  std::vector<std::string> readable;
  std::vector<std::string> writable;
  bool sockets = false;  // It may use TCP.

  static auto fields(auto& self) {
    return std::tie(self.own_user, self.landlock, self.readable, self.writable, self.sockets);
  }
};

struct Job {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;
  FileSet files;
  // Afterwards, return the files whose paths have these prefixes.
  std::vector<std::string> collect;
  Limits limits;
  Confinement confinement;

  static auto fields(auto& self) {
    return std::tie(self.arguments, self.environment, self.files, self.collect, self.limits,
                    self.confinement);
  }
};

struct Order {
  enum class Kind : std::uint8_t { pause, resume, stop };
  Kind kind = Kind::stop;
  Budget budget;  // For resume.

  static auto fields(auto& self) { return std::tie(self.kind, self.budget); }
};

enum class Cause : std::uint8_t {
  exited,     // code: the exit status.
  signalled,  // code: the signal.
  cpu_limit,
  wall_limit,
  memory_limit,
  output_limit,
  disk_limit,
  thread_limit,
  stopped,      // On the grader's order.
  killed,       // From outside, by the kernel's out-of-memory killer for example.
  not_started,  // The supervisor could not run the command, and printed why.
};

struct Ending {
  Cause cause = Cause::exited;
  std::int32_t code = 0;

  [[nodiscard]] bool succeeded() const { return cause == Cause::exited && code == 0; }
  static auto fields(auto& self) { return std::tie(self.cause, self.code); }
};

// The supervisor's answer to a pause, or its report that the command has ended.
struct Notice {
  bool ended = false;
  Ending ending;
  std::uint64_t nanoseconds = 0;  // From the command's start until all its processes had gone.
  bool woke_itself = false;       // It has run since the last pause, though it was not resumed.

  static auto fields(auto& self) {
    return std::tie(self.ended, self.ending, self.nanoseconds, self.woke_itself);
  }
};

}  // namespace gpulab::protocol
