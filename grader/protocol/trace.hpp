// What the grader asks of the interposer (a Plan) and what it hears back (Events).
//
// Events come from inside the student's process. They decide the error-handling, leak and technique
// findings, but never whether an answer is right or how long it took.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace gpulab::protocol {

// Offsets into the student's program, innermost first, each at most once.
using Stack = std::vector<std::uint64_t>;

enum class Fault : std::uint8_t {
  none,
  no_device,    // Every call that needs a device fails.
  device_call,  // One platform, context or queue call fails.
  allocation,
  transfer,
  refused_launch,
  kernel_fault,  // The launch succeeds, and the next call that waits for it fails.
  program_build,
  library_call,  // A routine of cuBLAS, cuFFT or cuRAND returns an error, and does no work.
};

// A call in the compiled program, and one way in which it can fail.
struct Site {
  Fault fault = Fault::none;
  std::string call;
  Stack stack;

  auto operator<=>(const Site&) const = default;
  static auto fields(auto& self) { return std::tie(self.fault, self.call, self.stack); }
};

enum class Watch : std::uint8_t {
  // For timing. Calls pass straight through, and only a CUDA kernel's first launch is reported.
  nothing,
  calls,        // Report sites and leaks, poison fresh memory, inject faults.
  device_time,  // Report the time spent in kernels and in copies.
};

// The simulator's settings. Budgets are in warp instructions, and 0 means no limit. The simulator
// reads the limits again for every call.
struct Simulation {
  bool on = false;
  bool checks = false;  // For races, undefined values and barriers. Addresses are always checked.
  bool counts = false;
  bool demand = false;             // With `counts`: also measure what the estimate needs.
  std::uint64_t budget = 0;        // For one call of the solution.
  std::uint64_t block_budget = 0;  // From one block's end to the next one's.
  // Limits on the host code of one call. Past them, the simulator raises SIGXCPU and SIGALRM.
  double host_cpu_seconds = 0;
  double host_wall_seconds = 0;
  // What fresh memory holds. With 0, OpenCL's buffers are left unwritten.
  std::uint8_t poison = 0xA5;
  // Oclgrind follows unwritten values. That can crash it, so it is done in a run of its own.
  bool traces_unwritten = false;
  bool shows_progress = false;
  std::uint32_t threads = 1;  // How many may share the blocks of a launch.

  static auto fields(auto& self) {
    return std::tie(self.on, self.checks, self.counts, self.demand, self.budget, self.block_budget,
                    self.host_cpu_seconds, self.host_wall_seconds, self.poison,
                    self.traces_unwritten, self.shows_progress, self.threads);
  }
};

struct Plan {
  Watch watch = Watch::calls;
  std::vector<Site> failing;  // These fail on every execution.
  bool skip_kernels = false;
  bool use_gpu = false;                     // Which OpenCL device the program is shown.
  std::uint64_t host_allocation_bytes = 0;  // Host allocations this large are sites; 0 for none.
  Simulation simulation;
  bool own_main = false;  // There is no driver, so all of `main` is the call.
  bool arrays_on_device = false;

  static auto fields(auto& self) {
    return std::tie(self.watch, self.failing, self.skip_kernels, self.use_gpu,
                    self.host_allocation_bytes, self.simulation, self.own_main,
                    self.arrays_on_device);
  }
};

enum class EventKind : std::uint8_t {
  site,  // A site was reached, for the first time in this phase.
  // The first injected failure. `value` and `text` are the bytes on stdout and on stderr before it.
  fault,
  used_failed,    // A copy or launch was given the pointer of a failed allocation.
  device_error,   // A call failed by itself. text: the error's name.
  machine_error,  // Like device_error, for an error that a busy or broken device also gives.
  build_log,      // Device code did not compile. text: the compiler's log.
  kernel,         // Launched. text: its name.
  signal,         // The stack on which a fatal signal arrived.
  leak,           // Held at exit. value: bytes, for all allocations of the site; 0 if unknown.
  kernel_time,    // value: nanoseconds in the last call.
  copy_time,      // value: nanoseconds in the last call.
  finished,       // The process ran its destructors; every leak has been reported.
  defect,         // From the simulator, at the launch or call. text: an encoded Defect.
  profile,        // From the simulator, as a call or the process ends. text: an encoded Profile.
  call_ended,     // With Watch::calls: every event of the call has been reported.
  untraced,       // In place of the last call's times. text: why there are none.
  progress,   // From the simulator. text: the running kernel. value: the percentage of it that is
              // done.
  late_work,  // A thread gave the device work after the call had returned. The work was not done.
};

struct Event {
  EventKind kind = EventKind::site;
  Site site;
  std::uint64_t value = 0;
  std::string text;

  static auto fields(auto& self) { return std::tie(self.kind, self.site, self.value, self.text); }
};

using Trace = std::vector<Event>;

inline const Event* find_event(const Trace& trace, EventKind kind) {
  for (const Event& event : trace) {
    if (event.kind == kind) return &event;
  }
  return nullptr;
}

}  // namespace gpulab::protocol
