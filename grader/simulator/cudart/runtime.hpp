// The state behind the CUDA runtime's calls.
//
// Work that a GPU would do asynchronously is queued, and is done only when the host waits for it.
// So a missing wait has the worst effect that it could have on a GPU. streams.hpp says what each
// wait covers, and work_queue.hpp how races are found.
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
#include "simulator/cudart/host_work.hpp"
#include "simulator/cudart/streams.hpp"
#include "simulator/ptx/lexer.hpp"

namespace gpulab::cudart {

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

struct Array {
  machine::Texture texels;
  ChannelDescription channels{};
  Extent extent{};
  unsigned flags{};
};

// Objects whose handles are their addresses.
template <typename T>
class Owned {
 public:
  T* adopt(std::unique_ptr<T> object) {
    T* const handle = object.get();
    objects_[handle] = std::move(object);
    return handle;
  }
  [[nodiscard]] bool contains(const T* handle) const { return objects_.contains(handle); }
  bool destroy(const T* handle) { return objects_.erase(handle) > 0; }

 private:
  std::map<const T*, std::unique_ptr<T>> objects_;
};

class Runtime {
 public:
  Runtime();

  std::recursive_mutex mutex;
  std::deque<Binary> binaries;
  std::map<const void*, Kernel> kernels;  // By the address of the host's stub or shadow.
  std::map<const void*, Symbol> variables;
  std::map<Handle, Stream> streams;
  std::map<Handle, Event> events;
  VectorClock blocking_work;  // Of the legacy stream and all blocking streams, destroyed ones too.
  Owned<Graph> graphs;
  Owned<ExecutableGraph> executable_graphs;
  std::set<U64> graph_allocations;
  std::map<U64, Array> arrays;
  std::map<int, std::size_t> limits{{0, 1024}, {1, 1U << 20U}};  // The stack, and printf's buffer.

  bool arrays_on_device = false;
  U64 allocated_bytes = 0;
  std::optional<protocol::Stack> last_reset;
  protocol::Profile profile;
  std::set<const Stream*> copying_streams;
  HostWorkMeter host_work;
  std::map<std::string, protocol::KernelProfile> library_profiles;  // By routine.

  [[nodiscard]] machine::Machine& machine() { return machine_; }
  [[nodiscard]] machine::Memory& memory() { return machine_.memory(); }
  [[nodiscard]] const protocol::Simulation& settings() const { return settings_; }
  [[nodiscard]] bool is_running_kernel() const { return is_running_kernel_; }
  [[nodiscard]] Error sticky_error() const { return sticky_; }
  [[nodiscard]] WorkQueue& queue() { return queue_; }
  Handle new_handle() { return last_handle_ += 16; }
  Stream* stream(Handle handle);  // Null if there is none.
  Stream& legacy_stream() { return *stream(legacy_handle); }
  // A made-up time that moves with the work done, and is the same in every run.
  [[nodiscard]] double nanoseconds() const;

  // An operation that `call` queues from here. `used` is the memory that it may touch.
  Operation operation(std::string call, const std::vector<Span>& used,
                      std::function<void()> perform);
  // These three are WorkQueue's, and keep the time that they take off the host's clock.
  VectorClock enqueue(Operation operation, Timeline timeline, VectorClock after);
  void start(const VectorClock& clock);
  void finish(const VectorClock& clock);
  // Like finish(), for a call that also returns a kernel's fault.
  Error wait(const VectorClock& clock);
  Error wait_for_device() { return wait(queue_.everything()); }
  [[nodiscard]] HostClock& host_clock() { return host_clock_; }

  // These two are for an operation that is being performed.
  void run(const machine::Launch& launch);
  void fault(Error error) { fault_ = error; }
  void reset();

  // Where the program queued the operation that is being performed, or else where it is now.
  [[nodiscard]] protocol::Stack place() const;
  // Reports a defect at that place. `call` is the call that has caused it.
  void report(const char* call, protocol::Defect defect);
  void enter_solution();
  void leave_solution(protocol::Phase phase);
  void publish_profile();

 private:
  protocol::Profile take_profile();
  void perform(const Operation& operation);
  void report_race(protocol::Defect race);

  protocol::Simulation settings_;
  machine::Machine machine_;
  checkers::Counters* counters_ = nullptr;
  checkers::ResourceDemandMeter* demand_meter_ = nullptr;
  WorkQueue queue_;
  const Operation* performing_ = nullptr;
  Handle last_handle_ = 0x1000;
  HostClock host_clock_;
  U64 operations_ = 0;
  U64 bytes_at_last_profile_ = 0;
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
    const HostWorkMeter::Pause pause(state.host_work);
    Error error = !has_device()           ? Error::no_device
                  : need == Need::context ? state.sticky_error()
                                          : Error::success;
    if (error == Error::success) error = work(state);
    if (error != Error::success && error != Error::not_ready) last_error() = error;
    return error;
  } catch (const std::exception& lack) {
    exit_as_unsupported(lack.what());
  }
}

template <typename Work>
Error serve(const Work& work) {
  return serve(Need::context, work);
}

template <typename Work>
Error with_stream(Handle handle, const Work& work) {
  return serve([&](Runtime& state) {
    Stream* stream = state.stream(handle);
    return stream != nullptr ? work(state, *stream) : Error::invalid_handle;
  });
}

// Reports what is wrong with a pointer that `call` expects to point to device memory.
void report_bad_pointer(Runtime& state, const char* call, U64 address, U64 size_bytes);

// Redirects the program's calls of CUDA functions that are not simulated to exit_as_unsupported().
void divert_missing_calls();

}  // namespace gpulab::cudart
