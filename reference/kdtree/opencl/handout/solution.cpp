// A k-d tree with OpenCL, rung 2: sort once for each axis, and partition at each level.
//
// Before: every level sorted all the points again.
// Change: two lists of the points are kept, one ascending in X within every node and one in Y. The
//   list along a level's axis is already split, at each node's middle. The other only has to be
//   partitioned to match, keeping its order; a prefix sum tells each entry where to go
//   (kernels.cl). The buffers are kept between calls.
// Remaining cost: the two sorts, with a launch for every step.
#include <bit>
#include <cmath>
#include <iostream>
#include <optional>

#include "device.hpp"
#include "kdtree.hpp"

namespace {

constexpr cl_uint run_entries = 32;    // RUN_ENTRIES in kernels.cl.
constexpr cl_uint stretch_runs = 256;  // STRETCH_RUNS in kernels.cl.

struct Buffers {
  const Device& device;
  std::size_t capacity;  // In points.
  std::size_t list_bytes = capacity * sizeof(cl_uint);
  std::size_t run_bytes = ((capacity / run_entries) + 1) * sizeof(cl_uint);

  Owned<cl_mem> points = device.buffer(capacity * sizeof(Point));
  Owned<cl_mem> keys = device.buffer(capacity * sizeof(cl_ulong));
  Owned<cl_mem> along = device.buffer(list_bytes);
  Owned<cl_mem> across = device.buffer(list_bytes);
  Owned<cl_mem> spare = device.buffer(list_bytes);
  Owned<cl_mem> goes_left = device.buffer(capacity);
  Owned<cl_mem> flags = device.buffer(run_bytes);
  Owned<cl_mem> run_sums = device.buffer(run_bytes);
  Owned<cl_mem> stretch_sums = device.buffer((run_bytes / stretch_runs) + sizeof(cl_uint));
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
  void sort_along(const Buffers& on, cl_uint n, cl_uint axis) const {
    launch(make_keys_, n, n, axis, on.points.get(), on.keys.get());
    const cl_uint size = std::bit_ceil(n);
    for (cl_uint k = 2; k <= size; k *= 2) {
      for (cl_uint j = k / 2; j > 0; j /= 2) {
        launch(sort_step_, size / 2, n, j, j == k / 2 ? k - 1 : j, on.keys.get());
      }
    }
    launch(make_list_, n, n, axis, on.points.get(), on.keys.get(),
           (axis == 0 ? on.along : on.across).get(), on.bounds.get());
  }

  void split_level(Buffers& on, cl_uint n, cl_uint leaf_size, cl_uint level) const {
    const cl_uint runs = (n + run_entries - 1) / run_entries;
    const cl_uint stretches = (runs + stretch_runs - 1) / stretch_runs;
    launch(choose_sides_, n, n, leaf_size, level, on.points.get(), on.along.get(),
           on.goes_left.get(), on.positions.get());
    launch(flag_lefts_, runs, n, on.across.get(), on.goes_left.get(), on.flags.get());
    launch(sum_runs_, stretches, runs, on.flags.get(), on.run_sums.get(), on.stretch_sums.get());
    launch(sum_stretches_, 1, stretches, on.stretch_sums.get());
    launch(partition_, n, n, leaf_size, level, on.across.get(), on.flags.get(), on.run_sums.get(),
           on.stretch_sums.get(), on.spare.get());
    // The parted list runs along the next level's axis.
    std::swap(on.across, on.spare);
    std::swap(on.along, on.across);
  }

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
  Owned<cl_kernel> make_list_ = device_.kernel("make_list");
  Owned<cl_kernel> choose_sides_ = device_.kernel("choose_sides");
  Owned<cl_kernel> flag_lefts_ = device_.kernel("flag_lefts");
  Owned<cl_kernel> sum_runs_ = device_.kernel("sum_runs");
  Owned<cl_kernel> sum_stretches_ = device_.kernel("sum_stretches");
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
