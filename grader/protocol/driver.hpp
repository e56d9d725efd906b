// The messages between the grader and the driver, which is the `main` of a student's program.
//
// The grader sends a Request, and the driver answers with a Reply. The arrays are in one memory
// file that both map. A Reply holds no results. It only tells the grader that the outputs are
// ready.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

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

struct Request {
  Phase phase = Phase::setup;
  bool timed = false;
  std::uint64_t memory_bytes = 0;
  std::map<std::string, Slot> inputs;
  std::map<std::string, Slot> outputs;

  static auto fields(auto& self) {
    return std::tie(self.phase, self.timed, self.memory_bytes, self.inputs, self.outputs);
  }
};

struct Reply {
  std::int32_t returned = 0;

  static auto fields(auto& self) { return std::tie(self.returned); }
};

}  // namespace gpulab::protocol
