// Recognises the usual mistakes from a wrong answer.
#include "plugin/answer.hpp"

using gpulab::plugin::Answer;
using gpulab::plugin::Diagnosis;

Diagnosis diagnose_vector_add(const Answer& answer) {
  const std::size_t n = answer.actual<float>().size();
  const std::size_t right = answer.wrong().front();
  if (answer.wrong().size() != n - right) return {};
  const std::string start = "The first " + std::to_string(right) + " of " + std::to_string(n) +
                            " elements are right, and the rest are not.";
  if (right == 0 && answer.are_wrong_unwritten<float>()) {
    return {"nothing written", "No element of `sum` was written.",
            "Copy the result back to `sum`. If n is smaller than a block, make sure that you still "
            "launch one block."};
  }
  if (right > 0 && right == n / 4) {
    return {"elements for bytes", start + " That is a quarter.",
            "A copy takes its size in bytes, so write n * sizeof(float)."};
  }
  if (right > 0 && right % 32 == 0 && n - right < 1024) {
    return {"last block", start + " The last, partly filled block is missing.",
            "Round the number of blocks up, as in (n + 255) / 256, and have each thread check that "
            "its index is below n."};
  }
  if (right > 0 && right % 32 == 0 && right <= 1024) {
    return {"first block", start + " Only one block's elements were added.",
            "A thread's index is blockIdx.x * blockDim.x + threadIdx.x. In OpenCL it is "
            "get_global_id(0)."};
  }
  return {};
}
