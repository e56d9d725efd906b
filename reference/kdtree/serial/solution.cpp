// A k-d tree on one core: the definition, written out.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "kdtree.hpp"

namespace {

struct Builder {
  const Point* points = nullptr;
  std::uint32_t leaf_size = 0;
  KdNode* nodes = nullptr;
  std::uint32_t* order = nullptr;
  std::uint32_t next_node = 0;

  void build(std::uint32_t start, std::uint32_t count, std::uint32_t axis) {
    const std::uint32_t node = next_node++;
    if (count <= leaf_size) {
      nodes[node] = lab::leaf_node(count, start);
      return;
    }
    const auto coordinate = [&](std::uint32_t i) { return lab::along(points[i], axis); };
    std::ranges::sort(std::span(order + start, count), {}, coordinate);
    const std::uint32_t half = count / 2;
    const float position = coordinate(order[start + half]);  // The children will reorder these.
    build(start, half, 1 - axis);
    nodes[node] = lab::inner_node(position, axis, next_node);
    build(start + half, count - half, 1 - axis);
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
  Builder{points, leaf_size, nodes, order}.build(0, n, 0);
  return 0;
}
