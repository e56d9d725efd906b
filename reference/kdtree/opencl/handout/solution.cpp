// A k-d tree with OpenCL, version 2: sort once for each axis, and partition at each level.
//
// Before: every level sorted all the points again.
// Change: two lists of the points are kept, one ascending in X within every node and one in Y. The
//   list along a level's axis is already split, at each node's middle. The other only has to be
//   partitioned to match, keeping its order; a prefix sum tells each entry where to go
//   (kernels.cl). The sort merges lists, which takes 20 trips through memory for 2^22 points, where
//   the network took 253. The buffers are kept between calls.
// Remaining cost: four trips through global memory for each level, two of them at random.
#include <cmath>
#include <iostream>
#include <optional>

#include "device.hpp"
#include "kdtree.hpp"

namespace {

constexpr cl_uint run_keys = 8;       // RUN_KEYS in kernels.cl.
constexpr cl_uint group_items = 256;  // GROUP_ITEMS in kernels.cl.

struct Buffers {
  const Device& device;
  std::size_t capacity;  // In points.
  std::size_t list_bytes = capacity * sizeof(cl_uint);
  std::size_t key_bytes = (capacity + run_keys) * sizeof(cl_ulong);
  std::size_t group_bytes = ((capacity / group_items) + 1) * sizeof(cl_uint);

  Owned<cl_mem> points = device.buffer(capacity * sizeof(Point));
  Owned<cl_mem> keys = device.buffer(key_bytes);
  Owned<cl_mem> merged = device.buffer(key_bytes);
  Owned<cl_mem> along = device.buffer(list_bytes);
  Owned<cl_mem> across = device.buffer(list_bytes);
  Owned<cl_mem> spare = device.buffer(list_bytes);
  Owned<cl_mem> goes_left = device.buffer(capacity);
  Owned<cl_mem> in_group = device.buffer(capacity * sizeof(cl_ushort));
  Owned<cl_mem> group_sums = device.buffer(group_bytes);
  Owned<cl_mem> before_group = device.buffer(group_bytes);
  Owned<cl_mem> positions = device.buffer(capacity * sizeof(float));
  Owned<cl_mem> nodes = device.buffer(2 * capacity * sizeof(KdNode));
  Owned<cl_mem> bounds = device.buffer(sizeof(Box));
};

class Builder {
 public:
  void build(const Point* points, cl_uint n, cl_uint leaf_size, KdNode* nodes, cl_uint* order,
             Box* bounds) {
    if (!buffers_ || buffers_->capacity < n) buffers_.emplace(Buffers{device_, n});
    Buffers& on = *buffers_;
    write(on.points.get(), points, n * sizeof(Point));
    for (const cl_uint axis : {0U, 1U}) sort_along(on, n, axis);

    cl_uint level = 0;
    // While the level's largest node must split.
    for (; (n - 1) >> level >= leaf_size; ++level) split_level(on, n, leaf_size, level);
    launch(write_nodes_, (2U << level) - 1, n, leaf_size, on.positions.get(), on.nodes.get());
    read(on.nodes.get(), nodes, lab::kd_node_count(n, leaf_size) * sizeof(KdNode));
    read(on.along.get(), order, n * sizeof(cl_uint));
    read(on.bounds.get(), bounds, sizeof(Box));
  }

 private:
  void sort_along(Buffers& on, cl_uint n, cl_uint axis) const {
    const cl_uint runs = (n + run_keys - 1) / run_keys;
    launch(sort_runs_, runs, n, axis, on.points.get(), on.keys.get());
    for (cl_uint width = run_keys; width < n; width *= 2) {
      launch(merge_lists_, runs, runs * run_keys, width, on.keys.get(), on.merged.get());
      std::swap(on.keys, on.merged);
    }
    launch(make_list_, n, n, axis, on.points.get(), on.keys.get(),
           (axis == 0 ? on.along : on.across).get(), on.bounds.get());
  }

  void split_level(Buffers& on, cl_uint n, cl_uint leaf_size, cl_uint level) const {
    const cl_uint groups = (n + group_items - 1) / group_items;
    launch(choose_sides_, n, n, leaf_size, level, on.points.get(), on.along.get(),
           on.goes_left.get(), on.positions.get());
    launch(count_lefts_, n, n, on.across.get(), on.goes_left.get(), on.in_group.get(),
           on.group_sums.get());
    launch(sum_groups_, group_items, groups, on.group_sums.get(), on.before_group.get());
    launch(partition_, n, n, leaf_size, level, on.across.get(), on.in_group.get(),
           on.before_group.get(), on.spare.get());
    // The parted list runs along the next level's axis.
    std::swap(on.across, on.spare);
    std::swap(on.along, on.across);
  }

  // The last group may have spare work-items.
  template <typename... Arguments>
  void launch(const Owned<cl_kernel>& kernel, std::size_t items, Arguments... arguments) const {
    const std::size_t group = group_items;
    const std::size_t all = (items + group - 1) / group * group;
    set_arguments(kernel.get(), arguments...);
    check(clEnqueueNDRangeKernel(device_.queue(), kernel.get(), 1, nullptr, &all, &group, 0,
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
  Owned<cl_kernel> sort_runs_ = device_.kernel("sort_runs");
  Owned<cl_kernel> merge_lists_ = device_.kernel("merge_lists");
  Owned<cl_kernel> make_list_ = device_.kernel("make_list");
  Owned<cl_kernel> choose_sides_ = device_.kernel("choose_sides");
  Owned<cl_kernel> count_lefts_ = device_.kernel("count_lefts");
  Owned<cl_kernel> sum_groups_ = device_.kernel("sum_groups");
  Owned<cl_kernel> partition_ = device_.kernel("partition");
  Owned<cl_kernel> write_nodes_ = device_.kernel("write_nodes");
  std::optional<Buffers> buffers_;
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
  if (n == 0) {
    nodes[0] = lab::leaf_node(0, 0);
    *bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    return 0;
  }
  builder->build(points, n, leaf_size, nodes, order, bounds);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
