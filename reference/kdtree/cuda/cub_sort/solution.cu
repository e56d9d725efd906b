// A first solution: CUB sorts each level, and the host waits for it.
#include <cub/device/device_radix_sort.cuh>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "kdtree.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

using Key = unsigned long long;

struct Range {
  unsigned start, count;
};

// The node of this level that holds place i, or the leaf above it that does.
__device__ Range node_of(unsigned i, unsigned n, unsigned leaf_size, unsigned level) {
  Range node{0, n};
  for (; level > 0 && node.count > leaf_size; --level) {
    const unsigned half = node.count / 2;
    node = i < node.start + half ? Range{node.start, half}
                                 : Range{node.start + half, node.count - half};
  }
  return node;
}

__global__ void make_keys(unsigned n, unsigned leaf_size, unsigned level, const Point* points,
                          const unsigned* order, Key* keys) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned bits = __float_as_uint(lab::along(points[order[i]], level % 2));
  keys[i] =
      Key{node_of(i, n, leaf_size, level).start} << 32 | (bits >> 31 ? ~bits : bits | 0x80000000);
}

// A node's position is kept at the place where its right child starts.
__global__ void note_positions(unsigned n, unsigned leaf_size, unsigned level, const Point* points,
                               const unsigned* order, float* positions) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Range node = node_of(i, n, leaf_size, level);
  if (node.count > leaf_size && i == node.start + node.count / 2)
    positions[i] = lab::along(points[order[i]], level % 2);
}

static void write_nodes(const float* positions, unsigned leaf_size, KdNode* nodes, unsigned node,
                        Range range, unsigned level) {
  if (range.count <= leaf_size) {
    nodes[node] = lab::leaf_node(range.count, range.start);
    return;
  }
  const unsigned half = range.count / 2;
  const unsigned right = node + 1 + lab::kd_node_count(half, leaf_size);
  nodes[node] = lab::inner_node(positions[range.start + half], level % 2, right);
  write_nodes(positions, leaf_size, nodes, node + 1, {range.start, half}, level + 1);
  write_nodes(positions, leaf_size, nodes, right, {range.start + half, range.count - half},
              level + 1);
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) {
  *bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (unsigned i = 0; i < n; ++i) {
    bounds->min = {std::min(bounds->min.x, points[i].x), std::min(bounds->min.y, points[i].y)};
    bounds->max = {std::max(bounds->max.x, points[i].x), std::max(bounds->max.y, points[i].y)};
    order[i] = i;
  }
  nodes[0] = lab::leaf_node(n, 0);
  if (n <= leaf_size) return 0;

  Point* d_points = nullptr;
  check(cudaMalloc(&d_points, n * sizeof(Point)));
  unsigned* d_order = nullptr;
  check(cudaMalloc(&d_order, n * sizeof(unsigned)));
  Key* keys = nullptr;
  check(cudaMalloc(&keys, n * sizeof(Key)));
  check(cudaMemcpy(d_points, points, n * sizeof(Point), cudaMemcpyHostToDevice));
  check(cudaMemcpy(d_order, order, n * sizeof(unsigned), cudaMemcpyHostToDevice));
  float* d_positions = nullptr;
  check(cudaMalloc(&d_positions, n * sizeof(float)));
  check(cudaMemset(d_positions, 0, n * sizeof(float)));
  Key* sorted_keys = nullptr;
  check(cudaMalloc(&sorted_keys, n * sizeof(Key)));
  unsigned* sorted_order = nullptr;
  check(cudaMalloc(&sorted_order, n * sizeof(unsigned)));
  std::size_t bytes = 0;
  check(
      cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, sorted_keys, d_order, sorted_order, n));
  void* scratch = nullptr;
  check(cudaMalloc(&scratch, bytes));
  for (unsigned level = 0; (n - 1) >> level >= leaf_size; ++level) {
    make_keys<<<(n + 255) / 256, 256>>>(n, leaf_size, level, d_points, d_order, keys);
    check(cudaGetLastError());
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, d_order, sorted_order,
                                          n));
    std::swap(d_order, sorted_order);
    note_positions<<<(n + 255) / 256, 256>>>(n, leaf_size, level, d_points, d_order, d_positions);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
  }
  std::vector<float> positions(n);
  check(cudaMemcpy(positions.data(), d_positions, n * sizeof(float), cudaMemcpyDeviceToHost));
  write_nodes(positions.data(), leaf_size, nodes, 0, {0, n}, 0);
  check(cudaMemcpy(order, d_order, n * sizeof(unsigned), cudaMemcpyDeviceToHost));
  cudaFree(d_points);
  cudaFree(d_order);
  cudaFree(keys);
  cudaFree(d_positions);
  cudaFree(sorted_keys);
  cudaFree(sorted_order);
  cudaFree(scratch);
  return 0;
}
