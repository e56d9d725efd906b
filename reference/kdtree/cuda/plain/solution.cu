// Another correct style: short and plain. Most of the known mistakes are patches on it.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "kdtree.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

using Key = unsigned long long;

__global__ void make_keys(unsigned n, unsigned leaf_size, unsigned level, const Point* points,
                          const unsigned* order, Key* keys) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned start = 0;
  unsigned count = n;
  for (unsigned depth = 0; depth < level && count > leaf_size; ++depth) {
    const bool right = i >= start + count / 2;
    if (right) start += count / 2;
    count = (count + right) / 2;
  }
  const unsigned bits = __float_as_uint(lab::along(points[order[i]], level % 2));
  keys[i] = Key{start} << 32 | (bits >> 31 ? ~bits : bits | 0x80000000);
}

__global__ void sort_step(unsigned n, unsigned j, unsigned mask, Key* keys, unsigned* order) {
  const unsigned pair = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned low = 2 * pair - (pair & (j - 1));
  const unsigned high = low ^ mask;
  if (high >= n || keys[low] <= keys[high]) return;
  const Key key = keys[low];
  const unsigned index = order[low];
  keys[low] = keys[high];
  order[low] = order[high];
  keys[high] = key;
  order[high] = index;
}

// Returns the next free node.
static unsigned write_nodes(const Point* points, const unsigned* order, unsigned leaf_size,
                            KdNode* nodes, unsigned node, unsigned start, unsigned count,
                            unsigned axis) {
  if (count <= leaf_size) {
    nodes[node] = lab::leaf_node(count, start);
    return node + 1;
  }
  float position = INFINITY;
  for (unsigned i = start + count / 2; i < start + count; ++i) {
    position = std::min(position, lab::along(points[order[i]], axis));
  }
  const unsigned right =
      write_nodes(points, order, leaf_size, nodes, node + 1, start, count / 2, 1 - axis);
  nodes[node] = lab::inner_node(position, axis, right);
  return write_nodes(points, order, leaf_size, nodes, right, start + count / 2, count - count / 2,
                     1 - axis);
}

static void arrange(const Point* host_points, unsigned n, unsigned leaf_size,
                    unsigned* host_order) {
  Point* points = nullptr;
  unsigned* order = nullptr;
  Key* keys = nullptr;
  check(cudaMalloc(&points, n * sizeof(Point)));
  check(cudaMalloc(&order, n * sizeof(unsigned)));
  check(cudaMalloc(&keys, n * sizeof(Key)));
  check(cudaMemcpy(points, host_points, n * sizeof(Point), cudaMemcpyHostToDevice));
  check(cudaMemcpy(order, host_order, n * sizeof(unsigned), cudaMemcpyHostToDevice));
  const unsigned size = std::bit_ceil(n);
  for (unsigned level = 0; (n - 1) >> level >= leaf_size; ++level) {
    make_keys<<<(n + 255) / 256, 256>>>(n, leaf_size, level, points, order, keys);
    for (unsigned k = 2; k <= size; k *= 2) {
      for (unsigned j = k / 2; j > 0; j /= 2) {
        sort_step<<<(size + 511) / 512, 256>>>(n, j, j == k / 2 ? k - 1 : j, keys, order);
      }
    }
  }
  check(cudaGetLastError());
  check(cudaMemcpy(host_order, order, n * sizeof(unsigned), cudaMemcpyDeviceToHost));
  cudaFree(points);
  cudaFree(order);
  cudaFree(keys);
}

int setup() {
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  return 0;
}

void teardown() {}

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) {
  Box box{{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (unsigned i = 0; i < n; ++i) {
    box.min = {std::min(box.min.x, points[i].x), std::min(box.min.y, points[i].y)};
    box.max = {std::max(box.max.x, points[i].x), std::max(box.max.y, points[i].y)};
  }
  *bounds = box;
  std::iota(order, order + n, 0U);
  if (n > 0) arrange(points, n, leaf_size, order);
  write_nodes(points, order, leaf_size, nodes, 0, 0, n, 0);
  return 0;
}
