// The messages between the grader and the driver, which is the `main` of a student's program.
//
// The grader sends a Request, and the driver answers with a Reply. The arrays are in one memory
// file that both map. A Reply holds no results. It only tells the grader that the outputs are
// ready.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace gpulab::protocol {

// The descriptors that the student's process inherits.
constexpr int request_descriptor = 100;
constexpr int memory_descriptor = 101;
constexpr int plan_descriptor = 102;
constexpr int trace_descriptor = 103;

// Whose code is running. The driver tells the interposer, which leaves the driver's calls alone.
enum class Phase : std::uint8_t { driver, setup, call, teardown };
constexpr const char* phase_hook = "gpulab_enter_phase";

struct Slot {
  std::uint64_t offset = 0;
  std::uint64_t size_bytes = 0;

  static auto fields(auto& self) { return std::tie(self.offset, self.size_bytes); }
};

// The simulator defines this, so that its findings can name an array that the driver has placed on
// the device.
using NameArray = void(const void* on_device, const char* name);
constexpr const char* naming_hook = "gpulab_name_array";

struct Request {
  Phase phase = Phase::setup;
  bool timed = false;
  std::uint64_t memory_bytes = 0;
  std::map<std::string, Slot> inputs;
  std::map<std::string, Slot> outputs;
  std::vector<std::string> on_device;  // The arrays that the function gets as device memory.
  bool uses_clock_signals = false;

  static auto fields(auto& self) {
    return std::tie(self.phase, self.timed, self.memory_bytes, self.inputs, self.outputs,
                    self.on_device, self.uses_clock_signals);
  }
};

// A call on arrays that are on the device may take less time than waking a process does. So the
// grader starts and stops its clock by these two words, at the start of the shared memory. Both
// sides wait by spinning.
struct ClockSignals {
  static constexpr std::uint32_t set = 1;

  std::atomic<std::uint32_t> start;  // The grader sets it, once the driver has replied `ready`.
  std::atomic<std::uint32_t> stop;   // The driver sets it, once the device is idle.
};

enum class CallState : std::uint8_t {
  finished,
  arrays_not_placed,  // The function was not called.
  device_failed,      // The function returned 0, and then waiting for the device gave an error.
  ready,              // With clock signals, this reply and the next come before one of the others.
  stopped,
};

struct Reply {
  std::int32_t returned = 0;
  CallState state = CallState::finished;

  static auto fields(auto& self) { return std::tie(self.returned, self.state); }
};

}  // namespace gpulab::protocol
