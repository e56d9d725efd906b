// Passes the grader's arrays to the student's function.
#include "driver/call.hpp"
#include "kdtree.hpp"

int gpulab::driver::call_solution(const Call& call) {
  const auto points = call.input<Point>("points");
  return build_kdtree(points.data(), static_cast<std::uint32_t>(points.size()),
                      call.scalar<std::uint32_t>("leaf_size"), call.output<KdNode>("nodes").data(),
                      call.output<std::uint32_t>("order").data(),
                      call.output<Box>("bounds").data());
}
