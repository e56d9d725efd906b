// The host's side of every sample here. A sample supplies `sort_pairs`.
#pragma once

#include <cmath>
#include <iostream>
#include <vector>

#include "device.cuh"
#include "shape.cuh"

inline unsigned blocks_for(unsigned threads) { return (threads + 255) / 256; }

// A key has its node's start in its high half, so one sort orders each node of a level by itself.
__global__ void make_keys(Shape shape, unsigned level, const Point* points, const unsigned* order,
                          std::uint64_t* keys) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= shape.n) return;
  const unsigned bits = __float_as_uint(lab::along(points[order[i]], level % 2));
  keys[i] = (std::uint64_t{shape.holding(i, level).start} << 32U) |
            (bits >> 31U ? ~bits : bits | 0x80000000U);
}

__global__ void number_points(unsigned n, unsigned* order) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < n) order[i] = i;
}

__global__ void note_positions(Shape shape, unsigned level, const Point* points,
                               const unsigned* order, float* positions) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= shape.n) return;
  const Range range = shape.holding(i, level);
  if (shape.splits(range) && i == range.middle())
    positions[i] = lab::along(points[order[i]], level % 2);
}

// Each thread's box holds its share of the points.
__global__ void find_boxes(unsigned n, const Point* points, Box* boxes) {
  const unsigned thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  Box box{points[0], points[0]};
  for (unsigned i = thread; i < n; i += gridDim.x * blockDim.x) {
    box.min = {fminf(box.min.x, points[i].x), fminf(box.min.y, points[i].y)};
    box.max = {fmaxf(box.max.x, points[i].x), fmaxf(box.max.y, points[i].y)};
  }
  boxes[thread] = box;
}

// Both arrays have room for twice n.
struct Pairs {
  std::uint64_t* keys;
  unsigned* order;
};

// Sorts the first n by key. It may leave them in the arrays' second halves, and then says so.
bool sort_pairs(Pairs pairs, unsigned n);

struct {
  DeviceArray<Point> points;
  DeviceArray<Box> boxes;
  DeviceArray<unsigned> order;
  DeviceArray<std::uint64_t> keys;
  DeviceArray<float> positions;
  DeviceArray<KdNode> nodes;
  DeviceArray<std::byte> scratch;
} buffers;

// Called with no scratch memory, a CUB function only says how much it needs.
template <typename Function>
void run_cub(Function function) {
  check(cudaGetLastError(), "launching a kernel");
  std::size_t bytes = 0;
  check(function(nullptr, bytes), "planning a sort");
  check(function(buffers.scratch.reserve(bytes), bytes), "sorting");
}

int setup() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }

void teardown() { buffers = {}; }

int build_kdtree(const Point* host_points, std::uint32_t n, std::uint32_t leaf_size,
                 KdNode* host_nodes, std::uint32_t* host_order, Box* bounds) try {
  *bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  host_nodes[0] = lab::leaf_node(0, 0);
  if (n == 0) return 0;
  const Shape shape{n, leaf_size};
  Point* points = buffers.points.reserve(n);
  copy_array(points, host_points, n);

  std::vector<Box> boxes(256 * blocks_for(1 + (n / 256)));
  Box* device_boxes = buffers.boxes.reserve(boxes.size());
  find_boxes<<<boxes.size() / 256, 256>>>(n, points, device_boxes);
  copy_array(boxes.data(), device_boxes, boxes.size());
  for (const Box& box : boxes) {
    bounds->min = {std::min(bounds->min.x, box.min.x), std::min(bounds->min.y, box.min.y)};
    bounds->max = {std::max(bounds->max.x, box.max.x), std::max(bounds->max.y, box.max.y)};
  }

  const Pairs pairs{buffers.keys.reserve(2 * std::size_t{n}),
                    buffers.order.reserve(2 * std::size_t{n})};
  float* positions = buffers.positions.reserve(n);
  number_points<<<blocks_for(n), 256>>>(n, pairs.order);
  for (unsigned level = 0; level < shape.levels(); ++level) {
    make_keys<<<blocks_for(n), 256>>>(shape, level, points, pairs.order, pairs.keys);
    if (sort_pairs(pairs, n)) copy_array(pairs.order, pairs.order + n, n);
    note_positions<<<blocks_for(n), 256>>>(shape, level, points, pairs.order, positions);
  }
  const unsigned node_count = lab::kd_node_count(n, leaf_size);
  KdNode* nodes = buffers.nodes.reserve(node_count);
  write_nodes<<<blocks_for(shape.path_count()), 256>>>(shape, positions, nodes);
  check(cudaGetLastError(), "launching the last kernels");
  copy_array(host_nodes, nodes, node_count);
  copy_array(host_order, pairs.order, n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
