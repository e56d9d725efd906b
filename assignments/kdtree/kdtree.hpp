// The k-d tree lab's contract. The grader uses its own copy of this file, so leave it as it is.
#pragma once

#include <cstdint>

struct Point {
  float x, y;
};

struct Box {
  Point min, max;
};

// An inner node has a `position`, and a leaf a `count`. The top two bits of `link` are the axis: 0
// for X, 1 for Y, 3 for a leaf. The other 30 are the right child's index, or a leaf's start in
// `order`.
struct KdNode {
  union {
    float position;
    std::uint32_t count;
  };
  std::uint32_t link;
};

// Called once, before anything else, and not timed: find the device, build programs.
// Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// Builds the tree that README.md defines. Writes nodes[0..lab::kd_node_count(n, leaf_size)), the
// points' indices leaf by leaf to order[0..n), and the smallest box around the points to *bounds.
//
// All pointers are host memory. n is below 2^29 and may be 0, leaf_size is at least 1, and every
// coordinate is finite. Returns 0 on success; on failure, print why and return anything else.
int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds);

// These helpers work on the host and in CUDA kernels.
#ifdef __CUDACC__
#define LAB_FUNCTION __host__ __device__ inline
#else
#define LAB_FUNCTION inline
#endif

namespace lab {

constexpr std::uint32_t leaf_axis = 3;

// Of a tree over n points, or of any subtree that has n.
LAB_FUNCTION std::uint32_t kd_node_count(std::uint32_t n, std::uint32_t leaf_size) {
  // A level's nodes differ by at most one point. Find the first level whose smaller ones are
  // leaves.
  std::uint32_t depth = 0;
  while ((n >> depth) > leaf_size) ++depth;
  const std::uint32_t larger = n - (n >> depth << depth);
  const std::uint32_t leaves = (1U << depth) + ((n >> depth) == leaf_size ? larger : 0);
  return (2 * leaves) - 1;
}

LAB_FUNCTION KdNode inner_node(float position, std::uint32_t axis, std::uint32_t right) {
  KdNode node{};
  node.position = position;
  node.link = (axis << 30U) | right;
  return node;
}

LAB_FUNCTION KdNode leaf_node(std::uint32_t count, std::uint32_t start) {
  KdNode node{};
  node.count = count;
  node.link = (leaf_axis << 30U) | start;
  return node;
}

LAB_FUNCTION std::uint32_t axis_of(KdNode node) { return node.link >> 30U; }

// An inner node's right child, or a leaf's start.
LAB_FUNCTION std::uint32_t target_of(KdNode node) { return node.link & 0x3FFFFFFFU; }

LAB_FUNCTION float along(Point point, std::uint32_t axis) { return axis == 0 ? point.x : point.y; }

}  // namespace lab
