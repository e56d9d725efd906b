// A k-d tree with CUDA, version 1: one sort for each level.
//
// Before: one core sorted each node's points in turn.
// Change: a key with the node's start in its high half and the coordinate in its low half lets one
//   sort order all the nodes of a level, each within its own range.
// Launch: a thread for each point; the last block may have spare threads.
// Remaining cost: 19 sorts of 64-bit keys for 2^22 points, each of which allocates its own scratch
//   memory; and the bounds, which the host finds.
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <cmath>
#include <iostream>

#include "device.cuh"
#include "shape.cuh"

namespace {

constexpr unsigned block_threads = 256;

unsigned blocks_for(unsigned threads) { return (threads + block_threads - 1) / block_threads; }

// An integer that orders as the float does. The bits of negative floats run backwards.
__device__ unsigned ordered_bits(float value) {
  const unsigned bits = __float_as_uint(value);
  return bits >> 31U ? ~bits : bits | 0x80000000U;
}

__global__ void number_points(unsigned n, unsigned* order) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < n) order[i] = i;
}

__global__ void make_keys(Shape shape, unsigned level, const Point* points, const unsigned* order,
                          std::uint64_t* keys) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= shape.n) return;
  keys[i] = (std::uint64_t{shape.holding(i, level).start} << 32U) |
            ordered_bits(lab::along(points[order[i]], level % 2));
}

// Now, since the next level will reorder the points.
__global__ void note_positions(Shape shape, unsigned level, const Point* points,
                               const unsigned* order, float* positions) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= shape.n) return;
  const Range range = shape.holding(i, level);
  if (shape.splits(range) && i == range.middle()) {
    positions[i] = lab::along(points[order[i]], level % 2);
  }
}

void build_on_device(Shape shape, const Point* host_points, KdNode* host_nodes,
                     unsigned* host_order) {
  const unsigned n = shape.n;
  const unsigned node_count = lab::kd_node_count(n, shape.leaf_size);
  DeviceArray<Point> point_memory;
  DeviceArray<unsigned> order_memory;
  DeviceArray<std::uint64_t> key_memory;
  DeviceArray<float> position_memory;
  DeviceArray<KdNode> node_memory;
  Point* points = point_memory.reserve(n);
  unsigned* order = order_memory.reserve(n);
  std::uint64_t* keys = key_memory.reserve(n);
  float* positions = position_memory.reserve(n);
  KdNode* nodes = node_memory.reserve(node_count);

  copy_array(points, host_points, n);
  number_points<<<blocks_for(n), block_threads>>>(n, order);
  for (unsigned level = 0; level < shape.levels(); ++level) {
    make_keys<<<blocks_for(n), block_threads>>>(shape, level, points, order, keys);
    // Thrust clears the last error, so a refused launch must be looked for before it runs.
    check(cudaGetLastError(), "launching a level");
    thrust::sort_by_key(thrust::device, keys, keys + n, order);
    note_positions<<<blocks_for(n), block_threads>>>(shape, level, points, order, positions);
  }
  write_nodes<<<blocks_for(shape.path_count()), block_threads>>>(shape, positions, nodes);
  check(cudaGetLastError(), "launching the last kernels");
  copy_array(host_nodes, nodes, node_count);
  copy_array(host_order, order, n);
}

}  // namespace

int setup() try {
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "looking for a GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() {}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) try {
  Box box{{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (std::uint32_t i = 0; i < n; ++i) {
    box.min = {std::min(box.min.x, points[i].x), std::min(box.min.y, points[i].y)};
    box.max = {std::max(box.max.x, points[i].x), std::max(box.max.y, points[i].y)};
  }
  *bounds = box;
  if (n == 0) {
    nodes[0] = lab::leaf_node(0, 0);
  } else {
    build_on_device({n, leaf_size}, points, nodes, order);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
