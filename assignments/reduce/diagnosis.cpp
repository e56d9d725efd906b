// Recognises the usual mistakes from a wrong answer.
#include "plugin/answer.hpp"

using gpulab::plugin::Answer;
using gpulab::plugin::Diagnosis;

Diagnosis diagnose_reduce_sum(const Answer& answer) {
  const auto values = answer.input<std::int32_t>("values");
  const std::int64_t total = answer.actual<std::int64_t>()[0];
  const std::uint64_t excess = static_cast<std::uint64_t>(total) -
                               static_cast<std::uint64_t>(answer.expected<std::int64_t>()[0]);
  if (answer.are_wrong_unwritten<std::int64_t>()) {
    return {"not written", "", "Write the sum to *total, even if n is 0."};
  }
  if (gpulab::plugin::is_unwritten(excess)) {
    return {"not cleared", "That is the right sum, added to what *total held before the call.",
            "Set *total to 0 before you add to it. With CUDA, use cudaMemsetAsync."};
  }
  if (static_cast<std::uint32_t>(excess) == 0) {
    return {"32 bits", "Its low 32 bits are right.",
            "Keep every partial sum in a signed 64-bit integer: in registers, in shared memory and "
            "in the total."};
  }
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < values.size(); sum += values[i++]) {
    if (i % 32 != 0 || sum != total) continue;
    return {"values left out",
            "That is the sum of only the first " + std::to_string(i) + " of the " +
                std::to_string(values.size()) + " values.",
            "Round the number of blocks up, or loop until the index reaches n. A thread that has "
            "no value adds 0."};
  }
  return {};
}
