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
  // TODO 3: walk down from the root to the node that holds this place. Put its start in the key's
  // high half, and the point's coordinate in the low half.
  // TODO 5: make the keys put negative coordinates in the right order.
}

int setup() {
  // TODO 6: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) {
  // TODO 1: write *bounds. If n <= leaf_size, fill `order` and write one lab::leaf_node.
  // TODO 2: sort `order` by X on the device. Write the root with lab::inner_node, and two leaves.
  // TODO 3: launch make_keys for the second level, and sort `order` by the keys.
  // TODO 4: do that for every level, and note each node's position as you go.
  // TODO 5: allow for any n, 0 too, and for leaves at two depths.
  // TODO 6: check every allocation, copy and launch, and free what you allocate.
  // TODO 7: sort once for each axis, and only partition at each level.
  std::fprintf(stderr, "build_kdtree is not written yet\n");
  return 1;
}
