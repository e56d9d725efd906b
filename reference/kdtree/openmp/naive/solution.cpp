// A k-d tree with OpenMP, version 1: a task for each subtree.
//
// Before: one core built the left subtree, and only then knew where the right one starts.
// Change: lab::kd_node_count says that beforehand, so the two can be built at once. They touch
//   different nodes and different parts of `order`, and need no lock.
// Barrier: the end of the parallel region, which waits for every task.
// Remaining cost: a whole sort at every node, through indices that lead all over memory.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "kdtree.hpp"

namespace {

constexpr std::uint32_t smallest_task_points =
    2048;  // Fewer would cost more to hand over than to do.

struct Builder {
  const Point* points;
  std::uint32_t leaf_size;
  KdNode* nodes;
  std::uint32_t* order;

  void build(std::uint32_t node, std::uint32_t start, std::uint32_t count,
             std::uint32_t axis) const {
    if (count <= leaf_size) {
      nodes[node] = lab::leaf_node(count, start);
      return;
    }
    const auto coordinate = [&](std::uint32_t i) { return lab::along(points[i], axis); };
    std::ranges::sort(std::span(order + start, count), {}, coordinate);
    const std::uint32_t half = count / 2;
    const std::uint32_t right = node + 1 + lab::kd_node_count(half, leaf_size);
    nodes[node] = lab::inner_node(coordinate(order[start + half]), axis, right);
#pragma omp task if (half >= smallest_task_points)
    build(node + 1, start, half, 1 - axis);
    build(right, start + half, count - half, 1 - axis);
  }
};

}  // namespace

int setup() { return 0; }

void teardown() {}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) {
  *bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (const Point point : std::span(points, n)) {
    bounds->min = {std::min(bounds->min.x, point.x), std::min(bounds->min.y, point.y)};
    bounds->max = {std::max(bounds->max.x, point.x), std::max(bounds->max.y, point.y)};
  }
  std::iota(order, order + n, 0U);
  const Builder builder{points, leaf_size, nodes, order};
#pragma omp parallel
#pragma omp single
  builder.build(0, 0, n, 0);
  return 0;
}
