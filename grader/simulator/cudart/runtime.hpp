// The state behind the CUDA runtime's calls.
//
// Work that a GPU would do asynchronously is queued, and is done only when the host waits for it.
// So a missing cudaDeviceSynchronize has the same effect as on a GPU. All streams share one queue.
//
// Errors behave as in CUDA 13 on an H100. Each becomes the thread's last error. A kernel's fault is
// returned by the next call that waits, and after that by every call that needs the context.
#pragma once

#include <deque>
#include <mutex>

#include "protocol/driver.hpp"
#include "protocol/profile.hpp"
#include "simulator/checkers/counters.hpp"
#include "simulator/checkers/resource_demand.hpp"
#include "simulator/cudart/abi.hpp"
#include "simulator/cudart/host_clock.hpp"
#include "simulator/ptx/lexer.hpp"

namespace gpulab::cudart {

using machine::U32;
using machine::U64;
using machine::U8;
using protocol::DefectKind;
using protocol::Space;

constexpr U64 device_memory_bytes = U64{16} << 30U;
constexpr U32 threads_per_multiprocessor = 2048;
constexpr U32 usual_shared_bytes = 48U << 10U;
constexpr U32 most_shared_bytes = 227U << 10U;  // As much as any GPU lets a kernel ask for.

// What one call of __cudaRegisterFatBinary stands for. It is parsed when it is first needed.
struct Binary {
  const void* wrapper = nullptr;
  std::optional<machine::Image> parsed;

  const machine::Image& image();
};

struct Symbol {
  Binary* binary = nullptr;
  const char* name = nullptr;
};

struct Kernel : Symbol {
  const machine::Function* function = nullptr;  // Null until it is first used.
  U64 static_shared_bytes = 0;
  std::optional<U32>
      raised_shared_bytes;  // The limit on dynamic shared memory, if it has been set.
};

struct Event {
  bool is_timed = true;
  std::optional<double> nanoseconds;
};

class Runtime {
 public:
  Runtime();

  std::recursive_mutex mutex;
  std::deque<Binary> binaries;
  std::map<const void*, Kernel> kernels;  // By the address of the host's stub or shadow.
  std::map<const void*, Symbol> variables;
  std::map<Handle, std::pair<unsigned, int>> streams;  // Flags and priority.
  std::map<Handle, std::shared_ptr<Event>> events;
  std::map<int, std::size_t> limits{{0, 1024}, {1, 1U << 20U}};  // The stack, and printf's buffer.
  Handle last_handle = 0x1000;
  U64 allocated_bytes = 0;
  std::optional<protocol::Stack> last_reset;
  protocol::Profile profile;

  [[nodiscard]] machine::Machine& machine() { return machine_; }
  [[nodiscard]] machine::Memory& memory() { return machine_.memory(); }
  [[nodiscard]] const protocol::Simulation& settings() const { return settings_; }
  [[nodiscard]] bool is_running_kernel() const { return is_running_kernel_; }
  [[nodiscard]] Error sticky_error() const { return sticky_; }
  [[nodiscard]] bool has_stream(Handle stream) const {
    return stream <= 2 || streams.contains(stream);
  }
  // A made-up time that moves with the work done, and is the same in every run.
  [[nodiscard]] double nanoseconds() const;

  void enqueue(std::function<void()> work);
  void run(const machine::Launch& launch);
  void drain();
  Error wait();
  void reset();

  // Reports a defect that host code has caused in `call`.
  void report(const char* call, protocol::Defect defect);
  void enter_solution();
  void leave_solution(protocol::Phase phase);
  void publish_profile();

 private:
  protocol::Profile take_profile();

  protocol::Simulation settings_;
  machine::Machine machine_;
  checkers::Counters* counters_ = nullptr;
  checkers::ResourceDemandMeter* demand_meter_ = nullptr;
  std::deque<std::function<void()>> queue_;
  HostClock host_clock_;
  U64 operations_ = 0;
  bool is_running_kernel_ = false;
  Error fault_ = Error::success;
  Error sticky_ = Error::success;
};

// Made at its first use, and never destroyed: the program's destructors still need it.
Runtime& runtime();

Error& last_error();
bool has_device();
int runtime_version();

// Reports what the simulator lacks, and ends the process.
[[noreturn]] void exit_as_unsupported(const std::string& lacking);

enum class Need : U8 { device, context };

// Runs the body of a runtime call, with the locking and error handling that all calls share.
template <typename Work>
Error serve(Need need, const Work& work) {
  try {
    Runtime& state = runtime();
    const std::scoped_lock lock(state.mutex);
    Error error = !has_device()           ? Error::no_device
                  : need == Need::context ? state.sticky_error()
                                          : Error::success;
    if (error == Error::success) error = work(state);
    if (error != Error::success) last_error() = error;
    return error;
  } catch (const std::exception& lack) {
    exit_as_unsupported(lack.what());
  }
}

template <typename Work>
Error serve(const Work& work) {
  return serve(Need::context, work);
}

// Reports what is wrong with a pointer that `call` expects to point to device memory.
void report_bad_pointer(Runtime& state, const char* call, U64 address, U64 size_bytes);

// Installs a handler that reports a device pointer that the host dereferences, before the crash.
void watch_host_faults();

// Redirects the program's calls of CUDA functions that are not simulated to exit_as_unsupported().
void divert_missing_calls();

}  // namespace gpulab::cudart
