// A k-d tree with CUDA, version 3: carry ranks, and finish small subtrees in shared memory.
//
// Before: four trips through global memory for each level, two of them at random.
// Changes: an entry is its point's rank along the other axis, so no side has to be looked up, and a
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

__global__ void take_apart(unsigned n, const Point* points, float* x, float* y, unsigned* numbers) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  x[i] = points[i].x;
  y[i] = points[i].y;
  numbers[i] = i;
}

// In the order of X, so that sorting these with their places gives each point's rank along X.
//
// Scattered accesses are fast only while their array stays in the L2 cache. So Y has an array of
// its own, and __ldcs tells the cache not to keep what is read only once.
__global__ void take_y(unsigned n, const float* y, const unsigned* indices_by_x, float* keys) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < n) keys[i] = y[__ldcs(indices_by_x + i)];
}

// A scattered write to a line that is not in the cache has to fetch the rest of that line. Writing
// whole lines first brings them in for nothing. A thread clears four values.
__global__ void bring_into_cache(unsigned n, unsigned* values) {
  const unsigned first = (4 * blockIdx.x * blockDim.x) + threadIdx.x;
  for (unsigned k = 0; k < 4; ++k) {
    if (const unsigned i = first + (k * blockDim.x); i < n) values[i] = 0;
  }
}

__global__ void invert_ranks(unsigned n, Axes axes, unsigned* y_ranks_by_x, Box* bounds) {
  const unsigned y_rank = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (y_rank >= n) return;
  y_ranks_by_x[__ldcs(axes.x.ranks + y_rank)] = y_rank;
  const float* x = axes.x.coordinates;
  const float* y = axes.y.coordinates;
  if (y_rank == 0) *bounds = {{x[0], y[0]}, {x[n - 1], y[n - 1]}};
}

// For a tree whose leaves are too large for split_subtrees.
__global__ void write_order(unsigned n, const unsigned* by_y, const unsigned* indices_by_x,
                            unsigned* order) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < n) order[i] = indices_by_x[by_y[i]];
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
    unsigned* numbers = integers_.reserve(5 * std::size_t{n});
    unsigned* indices_by_x = numbers + n;
    unsigned* x_ranks_by_y = indices_by_x + n;
    unsigned* y_ranks_by_x = x_ranks_by_y + n;
    unsigned* median_ranks = y_ranks_by_x + n;
    float* y = sorted_y;  // Until the second sort.
    take_apart<<<blocks_for(n), block_threads>>>(n, points, keys, y, numbers);
    sort(n, keys, numbers, sorted_x, indices_by_x);
    take_y<<<blocks_for(n), block_threads>>>(n, y, indices_by_x, keys);
    sort(n, keys, numbers, sorted_y, x_ranks_by_y);

    const Axes axes{{sorted_x, x_ranks_by_y}, {sorted_y, y_ranks_by_x}};
    Box* bounds = bounds_.reserve(1);
    bring_into_cache<<<blocks_for((n + 3) / 4), block_threads>>>(n, y_ranks_by_x);
    invert_ranks<<<blocks_for(n), block_threads>>>(n, axes, y_ranks_by_x, bounds);
    unsigned* order = numbers;  // The sorts' input is free now.
    split_all(shape, axes, indices_by_x, median_ranks, order);

    const unsigned node_count = lab::kd_node_count(n, shape.leaf_size);
    KdNode* nodes = nodes_.reserve(node_count);
    write_nodes<<<blocks_for(node_count), block_threads>>>(shape, axes, median_ranks, nodes);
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

  void split_all(Shape shape, Axes axes, const unsigned* indices_by_x, unsigned* median_ranks,
                 unsigned* order) {
    // Before any split, the two lists are the tables of ranks. Those must stay as they are, so the
    // levels write to three other arrays in turn.
    const unsigned* by_axis[2]{axes.y.ranks, axes.x.ranks};
    unsigned* lists = lists_.reserve(3 * std::size_t{shape.n});
    unsigned* tile_lefts = order;  // It is not written until the end.
    Level level{shape, 0};
    for (; level.depth < shape.levels() && shape.largest(level.depth) > tile_entries;
         ++level.depth) {
      const Axis axis = axes.of_level(level.depth);
      const unsigned* along = by_axis[level.depth % 2];
      const unsigned*& across = by_axis[1 - (level.depth % 2)];
      unsigned* parted = lists + (level.depth % 3 * std::size_t{shape.n});
      count_lefts<<<level.tiles(), tile_threads>>>(level, axis, along, across, tile_lefts);
      split_level<<<level.tiles(), tile_threads>>>(level, axis, along, across, tile_lefts, parted,
                                                   median_ranks);
      across = parted;
    }
    if (level.depth < shape.levels()) {
      split_subtrees<<<level.tiles(), tile_threads>>>(
          level, shape.levels(), axes, by_axis[0], by_axis[1], indices_by_x, median_ranks, order);
    } else {
      write_order<<<blocks_for(shape.n), block_threads>>>(shape.n, by_axis[1], indices_by_x, order);
    }
  }

  DeviceArray<Point> points_;
  DeviceArray<float> floats_;
  DeviceArray<unsigned> integers_;
  DeviceArray<unsigned> lists_;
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
