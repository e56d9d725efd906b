// Another correct style: the host recurses, and Thrust sorts each large range on the
// device. A range that is too small to fill the device is left to the host. Thrust's exceptions
// escape, and say what failed.
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "kdtree.hpp"

namespace {

constexpr unsigned smallest_device_sort = 2049;

struct Builder {
  const Point* points;
  unsigned leaf_size;
  KdNode* nodes;
  thrust::device_vector<float> keys;
  thrust::device_vector<unsigned> indices;
  unsigned next_node = 0;

  void sort_on_device(std::span<unsigned> range, unsigned axis) {
    std::vector<float> coordinates(range.size());
    std::ranges::transform(range, coordinates.begin(),
                           [&](unsigned i) { return lab::along(points[i], axis); });
    thrust::copy(coordinates.begin(), coordinates.end(), keys.begin());
    thrust::copy_n(range.data(), range.size(), indices.begin());
    thrust::sort_by_key(keys.begin(), keys.begin() + range.size(), indices.begin());
    thrust::copy_n(indices.begin(), range.size(), range.data());
  }

  void build(std::span<unsigned> range, unsigned start, unsigned axis) {
    const unsigned node = next_node++;
    if (range.size() <= leaf_size) {
      nodes[node] = lab::leaf_node(range.size(), start);
      return;
    }
    const unsigned half = range.size() / 2;
    const auto coordinate = [&](unsigned i) { return lab::along(points[i], axis); };
    if (range.size() >= smallest_device_sort) {
      sort_on_device(range, axis);
    } else {
      std::ranges::nth_element(range, range.begin() + half, {}, coordinate);
    }
    const float position = coordinate(range[half]);
    build(range.first(half), start, 1 - axis);
    nodes[node] = lab::inner_node(position, axis, next_node);
    build(range.subspan(half), start + half, 1 - axis);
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
  Builder builder{points, leaf_size, nodes, thrust::device_vector<float>(n),
                  thrust::device_vector<unsigned>(n)};
  builder.build({order, n}, 0, 0);
  return 0;
}
