#include "double.hpp"
#include "driver/call.hpp"

int gpulab::driver::call_solution(const Call& call) {
  const auto input = call.input<float>("input");
  return double_all(input.data(), call.output<float>("output").data(), input.size());
}
