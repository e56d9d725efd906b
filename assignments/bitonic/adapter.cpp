// Passes the grader's arrays to the student's function.
#include "bitonic.hpp"
#include "driver/call.hpp"

int gpulab::driver::call_solution(const Call& call) {
  const auto input = call.input<std::int32_t>("input");
  return bitonic_sort(input.data(), call.output<std::int32_t>("output").data(), input.size(),
                      call.scalar<int>("steps"));
}
