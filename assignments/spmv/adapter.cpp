// Passes the grader's arrays to the student's function.
#include "driver/call.hpp"
#include "spmv.hpp"

int gpulab::driver::call_solution(const Call& call) {
  const auto x = call.input<float>("x");
  const auto y = call.output<float>("y");
  return spmv({static_cast<std::uint32_t>(y.size()), static_cast<std::uint32_t>(x.size()),
               call.input<std::uint32_t>("row_start").data(),
               call.input<std::uint32_t>("column").data(), call.input<float>("value").data()},
              x.data(), y.data(), call.scalar<std::uint32_t>("products"));
}
