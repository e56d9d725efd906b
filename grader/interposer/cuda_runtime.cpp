#include "interposer/cuda_runtime.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <string_view>
#include <utility>

#include "interposer/cupti_timer.hpp"
#include "interposer/recorder.hpp"

namespace gpulab::interposer::cuda {
namespace {

// Values of cudaError_t, which are part of the runtime's ABI.
constexpr Error success = 0;
constexpr Error invalid_value = 1;
constexpr Error memory_allocation = 2;
constexpr Error invalid_configuration = 9;
constexpr Error devices_unavailable = 46;
constexpr Error invalid_handle = 400;
constexpr Error not_ready = 600;
constexpr Error illegal_address = 700;

// Whether a full, busy or failing GPU gives this error to a correct program too.
bool may_be_the_machine(Error error) {
  constexpr std::array errors{
      memory_allocation, 3, 35, devices_unavailable, 100, 214, 702, 802, 803, 999};
  return std::ranges::find(errors, error) != errors.end();
}

struct Context {
  std::atomic<bool> fault_pending = false;  // A kernel has "faulted", and nothing has waited yet.
  std::atomic<Error> sticky_error = success;
  std::atomic<int> captures =
      0;                  // Streams that are being captured. Nothing may wait for the device then.
  Word pinned_start = 0;  // What the driver pinned for timing.
  Word pinned_end = 0;
  std::mutex mutex;
  std::map<Word, const char*> kernel_names;  // By host stub and by handle.
  std::set<Word> launched;
};

Context& context() {
  static auto* const instance = new Context;  // Never destroyed: destructors call cudaFree.
  return *instance;
}

thread_local Error injected_last_error = success;

Error inject(Error error) { return injected_last_error = error; }

int runtime_version() {
  int version = 0;
  real<Error(int*)>("cudaRuntimeGetVersion")(&version);
  return version;
}

// Only records the site. With no device, the real runtime fails the call.
void note_reached(const Call& call) { recorder().fails(call.name, Fault::no_device); }

// Returns an error without making the call. The site is still recorded, so that the program's path
// can be followed.
Error return_without_calling(const Call& call, Error error) {
  note_reached(call);
  return error != success ? inject(error) : success;
}

// Makes the real call, and notes what became of it.
Error pass_on(const Call& call) {
  note_reached(call);
  if (recorder().wants_device_times()) start_cupti_timer(runtime_version());
  const Error error = call.pass_on();
  if (error == success || error == not_ready) return error;
  injected_last_error = success;  // The runtime's own last error is the newer one.
  if (recorder().plans(Fault::no_device)) {
    recorder().injected(call.name, Fault::no_device);
  } else {
    recorder().report(
        may_be_the_machine(error) ? EventKind::machine_error : EventKind::device_error, call.name,
        real<const char*(Error)>("cudaGetErrorName")(error));
  }
  return error;
}

// The injected error that a call returns without being made, if there is one.
Error injected_error(const Call& call, Fault fault, Error error) {
  if (const Error sticky = context().sticky_error) return return_without_calling(call, sticky);
  return recorder().fails(call.name, fault) ? inject(error) : success;
}

Error allocate_with(const Call& call) {
  const Error error = injected_error(call, Fault::allocation, memory_allocation);
  if (error == success) return pass_on(call);
  if (call.words[0] != 0) *call.pointer<void*>(0) = nullptr;
  return error;
}

// Notes the allocation that `call` has made, and poisons it in the order of `stream`.
void record_allocation(const Call& call, std::size_t size_bytes, const Word* stream) {
  if (!recorder().watching() || size_bytes == 0) return;
  void* memory = *call.pointer<void*>(0);
  recorder().acquired(memory, size_bytes, call.name);
  if (recorder().plan().simulation.on) return;  // It knows what has not been written.
  const bool per_thread = std::string_view(call.name).ends_with("_ptsz");
  real<Error(void*, int, std::size_t, Word)>(per_thread ? "cudaMemsetAsync_ptsz"
                                                        : "cudaMemsetAsync")(
      memory, recorder().plan().simulation.poison, std::min(size_bytes, largest_poisoned_bytes),
      stream != nullptr ? *stream : 0);
  if (stream == nullptr) real<Error(Word)>("cudaStreamSynchronize")(0);
}

// These are the errors that the null pointer of a failed allocation gives.
void note_failed_pointer(const char* call, Error error) {
  if (error == invalid_value || error == invalid_handle || error == illegal_address) {
    recorder().report(EventKind::used_failed, call);
  }
}

Error transfer(const Call& call) {
  if (recorder().refuses_late_work()) return success;
  if (const Error error = injected_error(call, Fault::transfer, invalid_value)) return error;
  const Error error = pass_on(call);
  if (recorder().has_injected(Fault::allocation)) note_failed_pointer(call.name, error);
  return error;
}

bool pinned_by_driver(const Call& call) {
  return call.words[0] >= context().pinned_start && call.words[0] < context().pinned_end;
}

std::string kernel_name(Word kernel) {
  const std::scoped_lock lock(context().mutex);
  const auto found = context().kernel_names.find(kernel);
  if (found == context().kernel_names.end()) return {};
  // Not this library's own free(): in a debug build the name comes from the sanitizer's heap.
  static const auto release =
      reinterpret_cast<void (*)(void*)>(::dlsym(::dlopen(nullptr, RTLD_LAZY), "free"));
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(found->second, nullptr, nullptr, nullptr), release);
  return std::string(std::string_view(name ? name.get() : found->second).substr(0, 256));
}

// A timed run reports each kernel once, in the rounds that warm up, so that technique rules apply
// there too.
bool is_first_launch(Word kernel) {
  const std::scoped_lock lock(context().mutex);
  return context().launched.insert(kernel).second;
}

Error launch_kernel(const Call& call, Word kernel) {
  if (recorder().refuses_late_work()) return success;
  if (!recorder().watching()) {
    if (is_first_launch(kernel))
      recorder().report(EventKind::kernel, call.name, kernel_name(kernel));
    return pass_on(call);
  }
  const Error refused = runtime_version() < 13000 ? invalid_configuration : invalid_value;
  if (const Error error = injected_error(call, Fault::refused_launch, refused)) return error;
  if (skips_kernel(call.name)) return success;

  recorder().report(EventKind::kernel, call.name, kernel_name(kernel));
  const Error error = pass_on(call);
  if (error == success) check_for_failed_pointer(call.name);
  return error;
}

}  // namespace

bool has_faulted() { return context().sticky_error != success; }

void surface_fault() {
  if (context().fault_pending.exchange(false)) context().sticky_error = illegal_address;
}

bool skips_kernel(const char* call) {
  if (recorder().fails(call, Fault::kernel_fault)) context().fault_pending = true;
  return context().fault_pending || recorder().plan().skip_kernels;
}

// The program may mean to pass null, so the work has to run.
void check_for_failed_pointer(const char* call) {
  if (recorder().has_injected(Fault::allocation) && context().captures == 0) {
    note_failed_pointer(call, real<Error()>("cudaDeviceSynchronize")());
  }
}

bool is_pageable(Word address) {
  std::array<int, 64> attributes{};  // cudaPointerAttributes, with room to grow; `type` is first.
  return real<Error(void*, Word)>("cudaPointerGetAttributes")(attributes.data(), address) ==
             success &&
         attributes[0] == 0;
}

Error query(const Call& call) { return pass_on(call); }

Error use_context(const Call& call) {
  const Error sticky = context().sticky_error;
  return sticky != success ? return_without_calling(call, sticky) : pass_on(call);
}

Error wait(const Call& call) {
  surface_fault();
  return use_context(call);
}

Error take_last_error(const Call& call) {
  const Error error = peek_at_last_error(call);
  injected_last_error = success;
  return error;
}

Error peek_at_last_error(const Call& call) {
  const Error error = call.pass_on();
  if (error != success && recorder().plans(Fault::no_device)) {
    recorder().injected(call.name, Fault::no_device);
  }
  return injected_last_error != success ? injected_last_error : error;
}

Error reset(const Call& call) {
  surface_fault();
  if (context().sticky_error != success) context().sticky_error = devices_unavailable;
  recorder().released_all();
  return pass_on(call);
}

Error allocate(const Call& call) {
  const Error error = allocate_with(call);
  if (error == success) record_allocation(call, call.words[1], nullptr);
  return error;
}

Error allocate_on_stream(const Call& call) {
  const Error error = allocate_with(call);
  if (error == success) record_allocation(call, call.words[1], &call.words[2]);
  return error;
}

Error allocate_pitched(const Call& call) {
  const Error error = allocate_with(call);
  if (error == success)
    record_allocation(call, *call.pointer<std::size_t>(1) * call.words[3], nullptr);
  return error;
}

Error allocate_pinned(const Call& call) {
  const Error error = allocate_with(call);
  if (error == success) recorder().acquired(*call.pointer<void*>(0), call.words[1], call.name);
  return error;
}

// For an array or an executable graph. The runtime does not say how large it is.
Error allocate_object(const Call& call) {
  const Error error = allocate_with(call);
  if (error == success) recorder().acquired(*call.pointer<void*>(0), 0, call.name);
  return error;
}

Error release(const Call& call) {
  surface_fault();
  return release_on_stream(call);
}

// It counts as released even if the call fails, as it does once the runtime is shutting down.
Error release_on_stream(const Call& call) {
  if (recorder().watching()) recorder().released(call.pointer<void>(0));
  return use_context(call);
}

Error register_host(const Call& call) {
  if (!recorder().in_driver()) return unregister_host(call);
  const Error error = pass_on(call);
  if (error != success) return error;
  context().pinned_start = call.words[0];
  context().pinned_end = call.words[0] + call.words[1];
  return success;
}

Error unregister_host(const Call& call) {
  return pinned_by_driver(call) ? success : use_context(call);
}

Error copy(const Call& call) {
  surface_fault();
  return transfer(call);
}

// A copy into pageable memory waits for the stream, whatever its name says.
Error copy_on_stream(const Call& call) {
  return context().fault_pending && is_pageable(call.words[0]) ? copy(call) : fill(call);
}

Error fill(const Call& call) {
  return context().fault_pending ? return_without_calling(call, success) : transfer(call);
}

Error launch(const Call& call) { return launch_kernel(call, call.words[0]); }

Error launch_configured(const Call& call) { return launch_kernel(call, call.words[1]); }

// The graph's launch starts the kernel, but does not name it.
Error add_kernel_node(const Call& call) {
  const Error error = use_context(call);
  if (error == success)
    recorder().report(EventKind::kernel, call.name, kernel_name(*call.pointer<Word>(4)));
  return error;
}

Error begin_capture(const Call& call) {
  const Error error = use_context(call);
  if (error == success) ++context().captures;
  return error;
}

Error end_capture(const Call& call) {
  if (context().captures > 0) --context().captures;
  return use_context(call);
}

Error find_kernel(const Call& call) {
  const Error error = call.pass_on();
  const std::scoped_lock lock(context().mutex);
  if (const auto found = context().kernel_names.find(call.words[1]);
      error == success && found != context().kernel_names.end()) {
    context().kernel_names[*call.pointer<Word>(0)] = found->second;
  }
  return error;
}

void name_kernel(Word stub, const char* name) {
  const std::scoped_lock lock(context().mutex);
  context().kernel_names[stub] = name;
}

}  // namespace gpulab::interposer::cuda
