// The grader's side of the memory through which a call's arrays pass.
//
// The program can write anywhere in it at any time, so nothing in it is trusted: the layout is kept
// here, inputs are copies, and outputs are copied out before anything looks at them.
#pragma once

#include "plugin/assignment.hpp"
#include "protocol/driver.hpp"
#include "support/descriptor.hpp"

namespace gpulab::execution {

struct Outputs {
  protocol::Arrays arrays;    // As they were when the call returned, wherever that was sampled.
  bool changed_late = false;  // Something was still writing them after that.
  std::optional<std::string> overrun;  // An output next to which the program wrote.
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

  // Call this the moment the call returns: it is quick, so work cannot finish behind it.
  void sample();

  [[nodiscard]] Outputs unload() const;

  // Whether the outputs are just these, and were so when they were sampled. It copies nothing.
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
