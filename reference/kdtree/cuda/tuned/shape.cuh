// The tree's shape. It depends only on the number of points and the leaf size, so any thread can
// work out any node's place without asking another.
#pragma once

#include "kdtree.hpp"

struct Axis {
  const float* coordinates;  // By rank, so in ascending order.
  const unsigned* ranks;     // By the same point's rank along the other axis.
};

struct Axes {
  Axis x;
  Axis y;

  __host__ __device__ Axis of_level(unsigned depth) const { return depth % 2 == 0 ? x : y; }
};

// A node's part of `order`.
struct Range {
  unsigned start;
  unsigned count;

  // No two inner nodes have the same middle, so it serves as the place to note its median.
  __device__ unsigned middle() const { return start + (count / 2); }
  __device__ Range child(bool right) const {
    return right ? Range{middle(), count - (count / 2)} : Range{start, count / 2};
  }
};

struct Shape {
  unsigned n;
  unsigned leaf_size;

  __device__ bool splits(Range range) const { return range.count > leaf_size; }

  // The most points that a node of a level has.
  __host__ __device__ unsigned largest(unsigned level) const { return ((n - 1) >> level) + 1; }

  // How many levels have an inner node.
  unsigned levels() const {
    unsigned level = 0;
    while (largest(level) > leaf_size) ++level;
    return level;
  }

  // What lab::kd_node_count() gives, without its loop.
  __device__ unsigned node_count(unsigned points) const {
    unsigned depth = max(__clz(leaf_size) - __clz(points), 0);
    if (points >> depth > leaf_size) ++depth;
    const unsigned larger = points & ((1U << depth) - 1);
    return (2 * ((1U << depth) + (points >> depth == leaf_size ? larger : 0))) - 1;
  }
};

// A thread for each node, which finds it by walking down from the root. Neighbouring threads take
// much the same turns, and write neighbouring nodes.
static __global__ void write_nodes(Shape shape, Axes axes, const unsigned* median_ranks,
                                   KdNode* nodes) {
  const unsigned own = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (own >= shape.node_count(shape.n)) return;
  Range range{0, shape.n};
  for (unsigned node = 0, depth = 0; shape.splits(range); ++depth) {
    const unsigned right = node + 1 + shape.node_count(range.count / 2);
    if (node == own) {
      const float position = axes.of_level(depth).coordinates[median_ranks[range.middle()]];
      nodes[own] = lab::inner_node(position, depth % 2, right);
      return;
    }
    range = range.child(own >= right);
    node = own >= right ? right : node + 1;
  }
  nodes[own] = lab::leaf_node(range.count, range.start);
}
