// The interposer: a library that is preloaded into the student's program, to trace its calls and
// make them fail.
//
// It defines the functions of the CUDA runtime, OpenCL and malloc. Each wrapper asks the Recorder
// whether to fail. It then either fails as the real call would, or passes the call on. Calls that
// the driver makes are neither recorded nor failed.
//
// The Recorder knows no API. It holds the plan, the call sites and the live allocations, and writes
// the trace. Leaks are detected here: Recorder::finish() reports each allocation that is still
// live.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "protocol/driver.hpp"
#include "protocol/trace.hpp"
#include "support/real_function.hpp"

namespace gpulab::interposer {

using protocol::EventKind;
using protocol::Fault;

// Fresh device memory is filled with the plan's poison, so that a program cannot depend on what was
// there.
constexpr std::size_t largest_poisoned_bytes = std::size_t{1} << 30U;

class Recorder {
 public:
  explicit Recorder(protocol::Plan plan) : plan_(std::move(plan)) {}

  [[nodiscard]] const protocol::Plan& plan() const { return plan_; }
  [[nodiscard]] bool in_driver() const { return phase_ == protocol::Phase::driver; }
  [[nodiscard]] bool watching() const {
    return plan_.watch == protocol::Watch::calls && !in_driver();
  }
  // Whether the caller is a thread of the program's that would work on the arrays off the clock. If
  // so, that has been reported.
  [[nodiscard]] bool refuses_late_work() const;
  [[nodiscard]] bool plans(Fault fault) const;
  [[nodiscard]] bool has_injected(Fault fault) const { return injected_ && plans(fault); }

  // Notes that the caller's site was reached. True if the plan has it fail in this way.
  bool fails(const char* call, Fault fault);
  // Notes a planned failure that the real library produced.
  void injected(const char* call, Fault fault);

  // Reports an event at the caller's site, once a phase.
  void report(EventKind kind, const char* call, const std::string& text = {});
  static void report_value(EventKind kind, std::uint64_t value);
  static void report_text(EventKind kind, const std::string& text);

  void acquired(const void* memory, std::uint64_t size_bytes, const char* call);
  void retained(const void* memory);
  void released(const void* memory);
  void released_all();

  // The grader may ask for these after some calls have been timed.
  [[nodiscard]] bool wants_device_times() const { return wants_device_times_; }

  void before_each_call(std::function<void()> action);
  void after_each_call(std::function<void()> action);
  void enter(protocol::Phase phase);
  void finish();

 private:
  struct Allocation {
    protocol::Site site;
    std::uint64_t size_bytes = 0;
    int references = 1;
  };

  void report_once(const protocol::Event& event);

  const protocol::Plan plan_;
  std::atomic<protocol::Phase> phase_ = protocol::Phase::setup;
  std::atomic<bool> wants_device_times_ = plan_.watch == protocol::Watch::device_time;
  std::atomic<bool> injected_ = false;
  std::recursive_mutex mutex_;  // Its own containers free memory, and free() comes back here.
  std::set<std::string> reported_;
  std::map<const void*, Allocation> live_;
  std::vector<std::function<void()>> before_call_;
  std::vector<std::function<void()>> after_call_;
};

// Made when the library loads, and never destroyed: the program's destructors still need it.
Recorder& recorder();

// Null until then, for the wrappers that the loader itself calls.
Recorder* recorder_if_ready();

}  // namespace gpulab::interposer

extern "C" [[gnu::visibility("default")]] void gpulab_enter_phase(gpulab::protocol::Phase phase);
