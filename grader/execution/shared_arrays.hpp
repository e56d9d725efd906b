// The grader's side of the shared memory through which a call's arrays pass.
//
// The program can write anywhere in that memory at any time, so nothing in it is trusted. The
// layout is kept here, the inputs are copies, and the outputs are copied out before they are
// checked.
#pragma once

#include "plugin/assignment.hpp"
#include "protocol/driver.hpp"
#include "support/descriptor.hpp"

namespace gpulab::execution {

struct Outputs {
  // At the sampled places, these hold the values from when the call returned.
  protocol::Arrays arrays;
  bool changed_late = false;           // Something was still writing them after the call returned.
  std::optional<std::string> overrun;  // The name of an output that the program wrote outside of.
};

class SharedArrays {
 public:
  SharedArrays() = default;
  SharedArrays(const SharedArrays&) = delete;
  SharedArrays& operator=(const SharedArrays&) = delete;
  ~SharedArrays();

  [[nodiscard]] int descriptor() const { return file_.get(); }

  // Writes the inputs, poisons the rest, and picks secret places in the outputs to sample.
  protocol::Request load(const plugin::Problem& problem);

  [[nodiscard]] protocol::ClockSignals& clock_signals() const {
    return *reinterpret_cast<protocol::ClockSignals*>(memory_.data());
  }

  // Call this as soon as the call returns. It is quick, so unfinished work has no time to finish.
  void sample();

  [[nodiscard]] Outputs unload() const;

  // Whether the outputs equal `outputs`, and did when they were sampled. It copies nothing.
  [[nodiscard]] bool holds(const protocol::Arrays& outputs) const;

 private:
  struct Sample {
    std::string array;
    std::size_t offset = 0;    // In the array.
    std::size_t position = 0;  // In the memory.
    std::size_t size_bytes = 0;
    std::array<std::byte, 8> bytes{};
  };

  void grow_to(std::size_t size_bytes);
  [[nodiscard]] bool is_poison(std::size_t start, std::size_t size_bytes) const;

  // If the program could shrink the file, reading it would crash the grader.
  Descriptor file_ = memory_file({}, Shrinks::no);
  std::span<std::byte> memory_;
  std::map<std::string, protocol::Slot> outputs_;
  std::vector<Sample> samples_;
};

}  // namespace gpulab::execution
