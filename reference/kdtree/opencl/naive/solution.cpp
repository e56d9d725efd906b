// A k-d tree with OpenCL, version 1: one sort for each level.
//
// Before: one core sorted each node's points in turn.
// Change: a key with the node's start in its high half and the coordinate in its low half lets one
//   sort order all the nodes of a level, each within its own range. The sort is a bitonic network.
// Remaining cost: that whole network, for every level.
#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <numeric>
#include <span>

#include "device.hpp"
#include "kdtree.hpp"

namespace {

class Builder {
 public:
  void build(const Point* host_points, cl_uint n, cl_uint leaf_size, KdNode* host_nodes,
             cl_uint* host_order) const {
    const std::size_t node_bytes = lab::kd_node_count(n, leaf_size) * sizeof(KdNode);
    const Owned<cl_mem> points = device_.buffer(n * sizeof(Point));
    const Owned<cl_mem> order = device_.buffer(n * sizeof(cl_uint));
    const Owned<cl_mem> keys = device_.buffer(n * sizeof(cl_ulong));
    const Owned<cl_mem> positions = device_.buffer(n * sizeof(float));
    const Owned<cl_mem> nodes = device_.buffer(node_bytes);
    std::iota(host_order, host_order + n, 0U);
    write(points.get(), host_points, n * sizeof(Point));
    write(order.get(), host_order, n * sizeof(cl_uint));

    cl_uint level = 0;
    for (; (n - 1) >> level >= leaf_size; ++level) {  // While the level's largest node must split.
      launch(make_keys_, n, n, leaf_size, level, points.get(), order.get(), keys.get());
      const cl_uint size = std::bit_ceil(n);
      for (cl_uint k = 2; k <= size; k *= 2) {
        for (cl_uint j = k / 2; j > 0; j /= 2) {
          launch(sort_step_, size / 2, n, j, j == k / 2 ? k - 1 : j, keys.get(), order.get());
        }
      }
      launch(note_positions_, n, n, leaf_size, level, points.get(), order.get(), positions.get());
    }
    launch(write_nodes_, (2U << level) - 1, n, leaf_size, positions.get(), nodes.get());
    read(nodes.get(), host_nodes, node_bytes);
    read(order.get(), host_order, n * sizeof(cl_uint));
  }

 private:
  // The last group may have spare work-items.
  template <typename... Arguments>
  void launch(const Owned<cl_kernel>& kernel, std::size_t items, Arguments... arguments) const {
    constexpr std::size_t group_items = 64;
    const std::size_t all = (items + group_items - 1) / group_items * group_items;
    set_arguments(kernel.get(), arguments...);
    check(clEnqueueNDRangeKernel(device_.queue(), kernel.get(), 1, nullptr, &all, &group_items, 0,
                                 nullptr, nullptr),
          "launching a kernel");
  }

  void write(cl_mem to, const void* from, std::size_t bytes) const {
    check(clEnqueueWriteBuffer(device_.queue(), to, CL_TRUE, 0, bytes, from, 0, nullptr, nullptr),
          "copying to the device");
  }

  // This waits for the kernels, so a fault in one shows here.
  void read(cl_mem from, void* to, std::size_t bytes) const {
    check(clEnqueueReadBuffer(device_.queue(), from, CL_TRUE, 0, bytes, to, 0, nullptr, nullptr),
          "copying from the device");
  }

  Device device_;
  Owned<cl_kernel> make_keys_ = device_.kernel("make_keys");
  Owned<cl_kernel> sort_step_ = device_.kernel("sort_step");
  Owned<cl_kernel> note_positions_ = device_.kernel("note_positions");
  Owned<cl_kernel> write_nodes_ = device_.kernel("write_nodes");
};

// The contract's functions take no context, so what lasts between calls has to live here.
std::unique_ptr<Builder> builder;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

int setup() try {
  builder = std::make_unique<Builder>();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { builder.reset(); }

int build_kdtree(const Point* points, std::uint32_t n, std::uint32_t leaf_size, KdNode* nodes,
                 std::uint32_t* order, Box* bounds) try {
  Box box{{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (const Point point : std::span(points, n)) {
    box.min = {std::min(box.min.x, point.x), std::min(box.min.y, point.y)};
    box.max = {std::max(box.max.x, point.x), std::max(box.max.y, point.y)};
  }
  *bounds = box;
  if (n == 0) {
    nodes[0] = lab::leaf_node(0, 0);
  } else {
    builder->build(points, n, leaf_size, nodes, order);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
