// A k-d tree with OpenMP, version 2: select the median, and move the points themselves.
//
// Before: a whole sort at every node, through indices that led all over memory.
// Changes: a node needs only its median, with the smaller points before it, and std::nth_element
//   finds that in linear time. Each index travels with its point, so a subtree soon fits in the
//   cache. And the bounds are a SIMD reduction.
// Barrier: the end of the parallel region, which waits for every task.
// Remaining cost: the selection's branches, which random points make unpredictable; and the root,
//   which one core splits alone.
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "kdtree.hpp"

namespace {

constexpr std::uint32_t smallest_task_points =
    2048;  // Fewer would cost more to hand over than to do.

struct Entry {
  Point point;
  std::uint32_t index;
};

struct Builder {
  Entry* entries;
  std::uint32_t leaf_size;
  KdNode* nodes;
  std::uint32_t* order;

  // The axis is a template parameter so that the comparison has no branch on it.
  template <std::uint32_t Axis>
  void build(std::uint32_t node, std::uint32_t start, std::uint32_t count) const {
    const std::span range(entries + start, count);
    if (count <= leaf_size) {
      nodes[node] = lab::leaf_node(count, start);
      std::ranges::transform(range, order + start, &Entry::index);
      return;
    }
    const auto coordinate = [](const Entry& entry) { return lab::along(entry.point, Axis); };
    const std::uint32_t half = count / 2;
    std::ranges::nth_element(range, range.begin() + half, {}, coordinate);
    const std::uint32_t right = node + 1 + lab::kd_node_count(half, leaf_size);
    nodes[node] = lab::inner_node(coordinate(range[half]), Axis, right);
#pragma omp task if (half >= smallest_task_points)
    build<1 - Axis>(node + 1, start, half);
    build<1 - Axis>(right, start + half, count - half);
  }
};

Box bounds_of(const Point* points, std::uint32_t n) {
  float min_x = INFINITY;
  float min_y = INFINITY;
  float max_x = -INFINITY;
  float max_y = -INFINITY;
#pragma omp simd reduction(min : min_x, min_y) reduction(max : max_x, max_y)
  for (std::size_t i = 0; i < n; ++i) {
    const Point point = points[i];
    min_x = point.x < min_x ? point.x : min_x;
    min_y = point.y < min_y ? point.y : min_y;
    max_x = point.x > max_x ? point.x : max_x;
    max_y = point.y > max_y ? point.y : max_y;
  }
  return {{min_x, min_y}, {max_x, max_y}};
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) {
  // If there is no memory, std::bad_alloc escapes and says so. It must not be thrown in a parallel
  // region.
  std::vector<Entry> entries(n);
  for (std::uint32_t i = 0; i < n; ++i) entries[i] = {points[i], i};
  *bounds = bounds_of(points, n);
  const Builder builder{entries.data(), leaf_size, nodes, order};
#pragma omp parallel
#pragma omp single
  builder.build<0>(0, 0, n);
  return 0;
}
