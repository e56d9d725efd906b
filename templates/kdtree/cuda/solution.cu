// A k-d tree with CUDA. README.md defines the tree, and its milestones match the TODOs here. You
// may include <thrust/sort.h> or <cub/cub.cuh>; they take a while to compile.
#include <cuda_runtime.h>

#include <cstdio>

#include "kdtree.hpp"

// Says what went wrong, so that the caller only has to give up:
//
//   if (failed(cudaMalloc(&keys, bytes), "allocating the keys")) return 1;
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

// A key for each place of `order`, such that one sort orders every node of a level along its axis.
__global__ void make_keys(unsigned n, unsigned leaf_size, unsigned level, const Point* points,
                          const unsigned* order, std::uint64_t* keys) {
  // TODO 1: walk down from the root to the node that holds this place. Put its start in the key's
  // high half, and the point's coordinate in the low half.
  // TODO 3: make the keys order negative coordinates rightly.
}

int setup() {
  // TODO 4: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) {
  // TODO 1: for each level, make the keys, sort `order` by them, and note each node's position.
  // Then write the nodes with lab::inner_node and lab::leaf_node, and the bounds.
  // TODO 2: allow for any n, 0 too, and for leaves at two depths.
  // TODO 4: check every allocation, copy and launch, and free what you allocate.
  // TODO 5: sort once for each axis, and only partition at each level.
  std::fprintf(stderr, "build_kdtree is not written yet\n");
  return 1;
}
