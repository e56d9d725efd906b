// A k-d tree with CUDA, version 2: sort once for each axis, and partition at each level.
//
// Before: every level sorted all the points again.
// Change: two lists of the points are kept, one ascending in X within every node and one in Y. The
//   list along a level's axis is already split, at each node's middle. The other only has to be
//   partitioned to match, keeping its order; a prefix sum tells each entry where to go. The buffers
//   are kept between calls.
// Launch: a thread for each point; the last block may have spare threads.
// Barriers: the ends of the launches, since each reads what any block of the one before wrote.
// Remaining cost: four trips through global memory for each level, two of them at random.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include <cmath>
#include <iostream>

#include "device.cuh"
#include "shape.cuh"

namespace {

constexpr unsigned block_threads = 256;

unsigned blocks_for(unsigned threads) { return (threads + block_threads - 1) / block_threads; }

__global__ void take_axis(unsigned n, unsigned axis, const Point* points, float* keys,
                          unsigned* indices) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  keys[i] = lab::along(points[i], axis);
  indices[i] = i;
}

__global__ void find_bounds(unsigned n, const Point* points, const unsigned* by_x,
                            const unsigned* by_y, Box* bounds) {
  *bounds = {{points[by_x[0]].x, points[by_y[0]].y},
             {points[by_x[n - 1]].x, points[by_y[n - 1]].y}};
}

// By rank, not by coordinate, so ties do no harm. A leaf's points all go left, and so stay put.
__global__ void choose_sides(Shape shape, unsigned level, const Point* points,
                             const unsigned* along, bool* goes_left, float* positions) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= shape.n) return;
  const Range range = shape.holding(i, level);
  goes_left[along[i]] = !shape.splits(range) || i < range.middle();
  if (shape.splits(range) && i == range.middle()) {
    positions[i] = lab::along(points[along[i]], level % 2);
  }
}

__global__ void flag_lefts(unsigned n, const unsigned* across, const bool* goes_left,
                           unsigned* flags) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < n) flags[i] = goes_left[across[i]];
}

__global__ void partition(Shape shape, unsigned level, const unsigned* across,
                          const unsigned* flags, const unsigned* lefts_before, unsigned* parted) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= shape.n) return;
  const Range range = shape.holding(i, level);
  const unsigned lefts = lefts_before[i] - lefts_before[range.start];
  const unsigned rights = i - range.start - lefts;
  parted[flags[i] ? range.start + lefts : range.middle() + rights] = across[i];
}

class Builder {
 public:
  void build(Shape shape, const Point* host_points, KdNode* host_nodes, unsigned* host_order,
             Box* host_bounds) {
    const unsigned n = shape.n;
    Point* points = points_.reserve(n);
    copy_array(points, host_points, n);
    unsigned* along = lists_.reserve(3 * std::size_t{n});
    unsigned* across = along + n;
    unsigned* spare = across + n;
    for (const unsigned axis : {0, 1}) {
      sort_along(n, axis, points, spare, axis == 0 ? along : across);
    }
    Box* bounds = bounds_.reserve(1);
    find_bounds<<<1, 1>>>(n, points, along, across, bounds);

    float* positions = floats_.reserve(n);
    bool* goes_left = sides_.reserve(n);
    unsigned* flags = sums_.reserve(2 * std::size_t{n});
    unsigned* lefts_before = flags + n;
    for (unsigned level = 0; level < shape.levels(); ++level) {
      choose_sides<<<blocks_for(n), block_threads>>>(shape, level, points, along, goes_left,
                                                     positions);
      flag_lefts<<<blocks_for(n), block_threads>>>(n, across, goes_left, flags);
      run_cub([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, flags, lefts_before, n);
      });
      partition<<<blocks_for(n), block_threads>>>(shape, level, across, flags, lefts_before, spare);
      // The parted list runs along the next level's axis.
      std::swap(across, spare);
      std::swap(along, across);
    }

    const unsigned node_count = lab::kd_node_count(n, shape.leaf_size);
    KdNode* nodes = nodes_.reserve(node_count);
    write_nodes<<<blocks_for(shape.path_count()), block_threads>>>(shape, positions, nodes);
    check(cudaGetLastError(), "launching the last kernels");
    copy_array(host_nodes, nodes, node_count);
    copy_array(host_order, along, n);
    copy_array(host_bounds, bounds, 1);
  }

 private:
  void sort_along(unsigned n, unsigned axis, const Point* points, unsigned* indices,
                  unsigned* list) {
    float* keys = floats_.reserve(2 * std::size_t{n});
    take_axis<<<blocks_for(n), block_threads>>>(n, axis, points, keys, indices);
    run_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, keys + n, indices, list, n);
    });
  }

  // Called with no scratch memory, a CUB function only says how much it needs.
  template <typename Function>
  void run_cub(Function function) {
    // CUB clears the last error, so a refused launch must be looked for before it runs.
    check(cudaGetLastError(), "launching a kernel");
    std::size_t bytes = 0;
    check(function(nullptr, bytes), "planning a CUB call");
    check(function(scratch_.reserve(bytes), bytes), "calling CUB");
  }

  DeviceArray<Point> points_;
  DeviceArray<unsigned> lists_;
  DeviceArray<float> floats_;  // The sorts' keys, and then the nodes' positions.
  DeviceArray<bool> sides_;
  DeviceArray<unsigned> sums_;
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
