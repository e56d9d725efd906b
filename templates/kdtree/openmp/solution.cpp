// A k-d tree with OpenMP. README.md defines the tree, and its milestones match the TODOs here.
#include <cstdio>

#include "kdtree.hpp"

struct Builder {
  const Point* points;
  std::uint32_t leaf_size;
  KdNode* nodes;
  std::uint32_t* order;

  // Writes the subtree over order[start..start + count), with its root at nodes[node].
  void build(std::uint32_t node, std::uint32_t start, std::uint32_t count,
             std::uint32_t axis) const {
    // TODO 1: if count <= leaf_size, write a lab::leaf_node.
    // TODO 2: otherwise sort the range along the axis, write a lab::inner_node, and build the two
    // children. lab::kd_node_count says where the right child goes.
    // TODO 3 and 4: give the children the other axis, and build one of them in a task.
    // TODO 7: find the median without sorting, and keep each point beside its index.
  }
};

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) {
  // TODO 1: find the bounds, fill `order` with 0, 1, 2, ..., and build the root in a parallel
  // region.
  // TODO 5: allow for any n, 0 too, and for negative and equal coordinates.
  // TODO 6: if you allocate, handle its failing, and free what you allocate.
  std::fprintf(stderr, "build_kdtree is not written yet\n");
  return 1;
}
