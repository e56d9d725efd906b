// The tree's shape. It depends only on the number of points and the leaf size, so any thread can
// work out any node's place without asking another.
#pragma once

#include "kdtree.hpp"

// A node's part of `order`.
struct Range {
  unsigned start;
  unsigned count;

  // No two inner nodes have the same middle, so it serves as the place to note a node's position.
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

  // The node of a level that holds place i, or the leaf above it that does.
  __device__ Range holding(unsigned i, unsigned level) const {
    Range range{0, n};
    for (; level > 0 && splits(range); --level) range = range.child(i >= range.middle());
    return range;
  }

  // For write_nodes.
  unsigned path_count() const { return (2U << levels()) - 1; }
};

// A thread for each path from the root: the bits of its number plus one, after the leading 1, are
// the turns. Paths that run past a leaf do nothing.
static __global__ void write_nodes(Shape shape, const float* positions, KdNode* nodes) {
  const unsigned path = (blockIdx.x * blockDim.x) + threadIdx.x + 1;
  const unsigned depth = 31 - __clz(path);
  const auto right_of = [&](unsigned node, Range range) {
    return node + 1 + lab::kd_node_count(range.count / 2, shape.leaf_size);
  };
  Range range{0, shape.n};
  unsigned node = 0;
  for (unsigned turns = depth; turns > 0; --turns) {
    if (!shape.splits(range)) return;
    const bool right = (path >> (turns - 1)) & 1U;
    node = right ? right_of(node, range) : node + 1;
    range = range.child(right);
  }
  nodes[node] = shape.splits(range)
                    ? lab::inner_node(positions[range.middle()], depth % 2, right_of(node, range))
                    : lab::leaf_node(range.count, range.start);
}
