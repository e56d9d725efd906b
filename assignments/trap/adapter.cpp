// Passes the grader's arrays to the student's function.
#include "driver/call.hpp"
#include "trap.hpp"

int gpulab::driver::call_solution(const Call& call) {
  const auto input = call.input<Particle>("input");
  return simulate_trap(input.data(), call.output<Particle>("output").data(),
                       static_cast<std::uint32_t>(input.size()), call.scalar<TrapParams>("params"));
}
