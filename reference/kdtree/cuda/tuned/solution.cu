// A k-d tree with CUDA, version 3: carry ranks, and finish small subtrees in shared memory.
//
// Before: four trips through global memory for each level, two of them at random.
// Changes: an entry holds its point's rank along both axes, so no side has to be looked up, and a
//   level is two trips that read in order. Once a node fits in shared memory, one block builds all
//   of its subtree there (partition.cuh).
// Launch: here, a thread for each point; the last block may have spare threads.
// Remaining cost: the two sorts, and the levels above the subtrees.
#include <cub/device/device_radix_sort.cuh>

#include <cmath>
#include <iostream>

#include "device.cuh"
#include "partition.cuh"

namespace {

constexpr unsigned block_threads = 256;

unsigned blocks_for(unsigned threads) { return (threads + block_threads - 1) / block_threads; }

__global__ void take_x(unsigned n, const Point* points, float* keys, unsigned* numbers) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  keys[i] = points[i].x;
  numbers[i] = i;
}

// In the order of X, so that sorting these with their places gives each point's rank along X.
__global__ void take_y(unsigned n, const Point* points, const unsigned* indices_by_x, float* keys) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < n) keys[i] = points[indices_by_x[i]].y;
}

__global__ void make_lists(unsigned n, const unsigned* x_ranks_by_y, Coordinates sorted,
                           Entry* by_x, Entry* by_y, Box* bounds) {
  const unsigned y_rank = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (y_rank >= n) return;
  const unsigned x_rank = x_ranks_by_y[y_rank];
  by_x[x_rank] = {x_rank, y_rank};
  by_y[y_rank] = {y_rank, x_rank};
  if (y_rank == 0) *bounds = {{sorted.x[0], sorted.y[0]}, {sorted.x[n - 1], sorted.y[n - 1]}};
}

__global__ void write_order(unsigned n, const Entry* by_x, const unsigned* indices_by_x,
                            unsigned* order) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < n) order[i] = indices_by_x[by_x[i].own_rank];
}

class Builder {
 public:
  void build(Shape shape, const Point* host_points, KdNode* host_nodes, unsigned* host_order,
             Box* host_bounds) {
    const unsigned n = shape.n;
    Point* points = points_.reserve(n);
    copy_array(points, host_points, n);

    float* keys = floats_.reserve(3 * std::size_t{n});
    float* sorted_x = keys + n;
    float* sorted_y = sorted_x + n;
    unsigned* numbers = integers_.reserve(3 * std::size_t{n});
    unsigned* indices_by_x = numbers + n;
    unsigned* x_ranks_by_y = indices_by_x + n;
    take_x<<<blocks_for(n), block_threads>>>(n, points, keys, numbers);
    sort(n, keys, numbers, sorted_x, indices_by_x);
    take_y<<<blocks_for(n), block_threads>>>(n, points, indices_by_x, keys);
    sort(n, keys, numbers, sorted_y, x_ranks_by_y);

    const Coordinates sorted{sorted_x, sorted_y};
    Entry* lists = lists_.reserve(3 * std::size_t{n});
    Box* bounds = bounds_.reserve(1);
    make_lists<<<blocks_for(n), block_threads>>>(n, x_ranks_by_y, sorted, lists, lists + n, bounds);
    // The sorts' inputs are free now.
    float* positions = keys;
    unsigned* order = numbers;
    const Entry* by_x = split_all(shape, lists, sorted, x_ranks_by_y, positions);

    const unsigned node_count = lab::kd_node_count(n, shape.leaf_size);
    KdNode* nodes = nodes_.reserve(node_count);
    write_order<<<blocks_for(n), block_threads>>>(n, by_x, indices_by_x, order);
    write_nodes<<<blocks_for(shape.path_count()), block_threads>>>(shape, positions, nodes);
    check(cudaGetLastError(), "launching the splits");
    copy_array(host_nodes, nodes, node_count);
    copy_array(host_order, order, n);
    copy_array(host_bounds, bounds, 1);
  }

 private:
  void sort(unsigned n, const float* keys, const unsigned* values, float* sorted_keys,
            unsigned* sorted_values) {
    // CUB clears the last error, so a refused launch must be looked for before it runs.
    check(cudaGetLastError(), "launching a kernel");
    std::size_t bytes = 0;
    check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, sorted_keys, values, sorted_values,
                                          n),
          "planning a sort");
    check(cub::DeviceRadixSort::SortPairs(scratch_.reserve(bytes), bytes, keys, sorted_keys, values,
                                          sorted_values, n),
          "sorting");
  }

  // `lists` has the one along X, the one along Y, and room for a third. Returns the one along X.
  static const Entry* split_all(Shape shape, Entry* lists, Coordinates sorted, unsigned* tile_lefts,
                                float* positions) {
    Entry* by_axis[2]{lists, lists + shape.n};
    Entry* spare = by_axis[1] + shape.n;
    Level level{shape, 0};
    for (; level.depth < shape.levels() && shape.largest(level.depth) > tile_entries;
         ++level.depth) {
      const Entry* along = by_axis[level.depth % 2];
      Entry*& across = by_axis[1 - (level.depth % 2)];
      count_lefts<<<level.tiles(), tile_threads>>>(level, along, across, tile_lefts);
      split_level<<<level.tiles(), tile_threads>>>(level, along, across, tile_lefts, sorted, spare,
                                                   positions);
      std::swap(across, spare);
    }
    if (level.depth < shape.levels()) {
      split_subtrees<<<level.tiles(), tile_threads>>>(level, shape.levels(), by_axis[0], by_axis[1],
                                                      sorted, positions);
    }
    return by_axis[0];
  }

  DeviceArray<Point> points_;
  DeviceArray<float> floats_;
  DeviceArray<unsigned> integers_;
  DeviceArray<Entry> lists_;
  DeviceArray<KdNode> nodes_;
  DeviceArray<Box> bounds_;
  DeviceArray<std::byte> scratch_;
};

// The contract's functions take no context, so what lasts between calls has to live here.
Builder builder;

}  // namespace

int setup() try {
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "looking for a GPU");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { builder = {}; }

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) try {
  if (n == 0) {
    nodes[0] = lab::leaf_node(0, 0);
    *bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    return 0;
  }
  builder.build({n, leaf_size}, points, nodes, order, bounds);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
