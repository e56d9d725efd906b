// Passes the grader's arrays to the student's function.
#include "driver/call.hpp"
#include "matmul.hpp"

int gpulab::driver::call_solution(const Call& call) {
  return matmul(call.input<float>("a").data(), call.input<float>("b").data(),
                call.output<float>("c").data(), call.scalar<std::uint32_t>("m"),
                call.scalar<std::uint32_t>("n"), call.scalar<std::uint32_t>("k"));
}
