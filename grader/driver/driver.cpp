// The `main` of a graded program: it calls the student's functions when the grader asks.
//
// It knows no answer, keeps no clock and gives no verdict. It is linked with --wrap=main, so a
// `main` of the student's own does no harm. An exception is left to escape: what the C++ library
// prints then counts as the program's explanation.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "driver/call.hpp"
#include "protocol/channel.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

int setup();
void teardown();

namespace gpulab::driver {
namespace {

using protocol::Phase;

// The memory that the grader shares, followed by pages that fault, so that a write far past an
// output stops at the student's line whatever ran before.
class SharedMemory {
 public:
  SharedMemory() = default;
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() { release(); }

  // True if the memory had to be mapped anew.
  bool resize(std::size_t size_bytes) {
    if (size_bytes == bytes_.size()) return false;
    release();
    void* start =
        ::mmap(nullptr, size_bytes + guard_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED ||
        ::mmap(start, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
               protocol::memory_descriptor, 0) == MAP_FAILED) {
      std::perror("mapping the grader's arrays");
      std::abort();
    }
    bytes_ = {static_cast<std::byte*>(start), size_bytes};
    return true;
  }

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  static constexpr std::size_t guard_bytes = std::size_t{64} << 20U;

  void release() const {
    if (!bytes_.empty()) ::munmap(bytes_.data(), bytes_.size() + guard_bytes);
  }

  std::span<std::byte> bytes_;
};

// Has AddressSanitizer, in a build that has it, report any access between the arrays.
void fence_arrays([[maybe_unused]] const protocol::Request& request,
                  [[maybe_unused]] std::span<std::byte> memory) {
#ifdef __SANITIZE_ADDRESS__
  ASAN_POISON_MEMORY_REGION(memory.data(), memory.size());
  for (const auto* slots : {&request.inputs, &request.outputs}) {
    for (const auto& [name, slot] : *slots) {
      ASAN_UNPOISON_MEMORY_REGION(&memory[slot.offset], slot.size_bytes);
    }
  }
#endif
}

void remove_fences([[maybe_unused]] std::span<std::byte> memory) {
#ifdef __SANITIZE_ADDRESS__
  ASAN_UNPOISON_MEMORY_REGION(memory.data(), memory.size());
#endif
}

void enter(Phase phase) {
  static const auto hook =
      reinterpret_cast<void (*)(Phase)>(::dlsym(RTLD_DEFAULT, protocol::phase_hook));
  if (hook != nullptr) hook(phase);
}

void flush_output() {
  std::cout.flush();  // It has a buffer of its own after sync_with_stdio(false).
  std::clog.flush();
}

void reply(protocol::CallState state) {
  protocol::send_message(protocol::request_descriptor, protocol::Reply{0, state});
}

std::vector<DeviceArray> device_arrays_of(const protocol::Request& request,
                                          std::span<std::byte> memory) {
  std::vector<DeviceArray> arrays;
  for (const auto* slots : {&request.inputs, &request.outputs}) {
    for (const auto& [name, slot] : *slots) {
      if (std::ranges::count(request.on_device, name) == 0) continue;
      arrays.push_back(
          {name, memory.subspan(slot.offset, slot.size_bytes), slots == &request.outputs});
    }
  }
  return arrays;
}

// The arrays are on the device only for this call, so that many programs can take turns on one GPU.
protocol::Reply call_on_device(const protocol::Request& request, std::span<std::byte> memory) {
  using protocol::CallState;
  using protocol::ClockSignals;
  std::vector<DeviceArray> arrays = device_arrays_of(request, memory);
  const char* error = upload_arrays(arrays);
  if (error == nullptr && request.uses_clock_signals) error = empty_device_cache();
  if (error != nullptr) {
    std::fprintf(stderr, "Placing the arrays on the device: %s\n", error);
    return {1, CallState::arrays_not_placed};
  }
  if (void* name_array = ::dlsym(RTLD_DEFAULT, protocol::naming_hook)) {
    for (const DeviceArray& array : arrays)
      reinterpret_cast<protocol::NameArray*>(name_array)(array.on_device, array.name.c_str());
  }

  auto* const signals = reinterpret_cast<ClockSignals*>(memory.data());
  if (request.uses_clock_signals) {
    reply(CallState::ready);
    while (signals->start != ClockSignals::set) {
    }
  }
  enter(Phase::call);
  const int returned = call_solution(Call(request, memory, arrays));
  // The simulator does queued work when it is waited for, and counts only what a call has done.
  if (!request.uses_clock_signals) error = wait_for_device();
  // From here on, no other thread can start work. So this wait covers all of it.
  enter(Phase::driver);
  if (error == nullptr) error = wait_for_device();
  if (request.uses_clock_signals) {
    signals->stop = ClockSignals::set;
    reply(CallState::stopped);
  }

  flush_output();
  if (error == nullptr) error = download_arrays(arrays);
  if (error == nullptr || returned != 0) return {returned};
  std::fprintf(stderr, "After your function had returned, the device reported: %s\n", error);
  return {1, CallState::device_failed};
}

protocol::Reply serve(const protocol::Request& request, SharedMemory& memory) {
  enter(Phase::driver);
  // What has been prepared for timing serves for smaller cases too.
  const std::size_t size_bytes =
      std::max<std::size_t>(request.memory_bytes, request.timed ? memory.bytes().size() : 0);
  if (request.phase == Phase::call && memory.resize(size_bytes) && request.timed &&
      prepare_for_timing != nullptr) {
    prepare_for_timing(memory.bytes());
  }
  if (!request.on_device.empty()) return call_on_device(request, memory.bytes());
  if (request.phase == Phase::call) fence_arrays(request, memory.bytes());
  if (before_step != nullptr) before_step(request, memory.bytes());
  enter(request.phase);
  const int returned = perform(request, memory.bytes());
  remove_fences(memory.bytes());
  if (request.phase != Phase::teardown) enter(Phase::driver);
  return {returned};
}

}  // namespace

int perform(const protocol::Request& request, std::span<std::byte> memory) {
  int returned = 0;
  if (request.phase == Phase::setup) returned = setup();
  if (request.phase == Phase::call) returned = call_solution(Call(request, memory));
  if (request.phase == Phase::teardown) teardown();
  flush_output();
  if (request.phase == Phase::teardown && stop_backend != nullptr) stop_backend();
  return returned;
}

}  // namespace gpulab::driver

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's name.
extern "C" int __wrap_main() {
  namespace protocol = gpulab::protocol;
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  ::fcntl(protocol::request_descriptor, F_SETFD, FD_CLOEXEC);
  if (gpulab::driver::start_backend != nullptr) gpulab::driver::start_backend();
  gpulab::driver::SharedMemory memory;
  while (const auto request =
             protocol::receive_message<protocol::Request>(protocol::request_descriptor)) {
    const protocol::Reply reply = gpulab::driver::serve(*request, memory);
    if (request->phase == protocol::Phase::teardown) return 0;
    protocol::send_message(protocol::request_descriptor, reply);
  }
  return 1;
}
