// Passes the grader's arrays to the student's function.
#include "driver/call.hpp"
#include "pi.hpp"

int gpulab::driver::call_solution(const Call& call) {
  return monte_carlo_pi(call.scalar<std::uint64_t>("seed"), call.scalar<std::uint32_t>("blocks"),
                        call.scalar<std::uint32_t>("threads"), call.scalar<std::uint32_t>("points"),
                        call.output<std::uint32_t>("block_hits").data(),
                        call.output<std::uint64_t>("total_hits").data());
}
