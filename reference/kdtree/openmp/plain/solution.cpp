// Another correct style: short and plain. Most of the known mistakes are patches on it.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "kdtree.hpp"

struct Builder {
  const Point* points = nullptr;
  unsigned leaf_size = 1;
  KdNode* nodes = nullptr;
  unsigned* order = nullptr;
  unsigned next = 0;

  void build(unsigned start, unsigned count, unsigned axis) {
    const unsigned node = next++;
    if (count <= leaf_size) {
      nodes[node] = lab::leaf_node(count, start);
      return;
    }
    const auto coordinate = [&](unsigned i) { return lab::along(points[i], axis); };
    std::ranges::sort(order + start, order + start + count, {}, coordinate);
    const unsigned half = count / 2;
    const float position = coordinate(order[start + half]);
    build(start, half, 1 - axis);
    nodes[node] = lab::inner_node(position, axis, next);
    build(start + half, count - half, 1 - axis);
  }
};

int setup() { return 0; }

void teardown() {}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) {
  Box box{{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (unsigned i = 0; i < n; ++i) {
    box.min = {std::min(box.min.x, points[i].x), std::min(box.min.y, points[i].y)};
    box.max = {std::max(box.max.x, points[i].x), std::max(box.max.y, points[i].y)};
  }
  *bounds = box;
  std::iota(order, order + n, 0U);
  Builder{points, leaf_size, nodes, order}.build(0, n, 0);
  return 0;
}
