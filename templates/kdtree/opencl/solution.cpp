// A k-d tree with OpenCL. README.md defines the tree, and its milestones match the TODOs here and
// in kernels.cl. device.hpp has the set-up, and check(), which throws if a call has failed.
#include <bit>
#include <iostream>

#include "device.hpp"
#include "kdtree.hpp"

class Builder {
 public:
  void build(const Point* points, cl_uint n, cl_uint leaf_size, KdNode* nodes, cl_uint* order,
             Box* bounds) {
    // TODO 1: write *bounds. If n <= leaf_size, fill `order` and write one lab::leaf_node.
    // TODO 2: sort() `order` by X. Write the root with lab::inner_node, and two leaves.
    // TODO 3: launch() make_keys_ for the second level, and sort() by the keys.
    // TODO 4: do that for every level, and note each node's position as you go.
    // TODO 5: allow for any n, and for leaves at two depths. A buffer cannot have 0 bytes.
    // TODO 6: check() every copy.
    // TODO 7: sort once for each axis, and only partition at each level.
    throw std::runtime_error("build_kdtree is not written yet");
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

  // Sorts n 64-bit keys, and moves `order` with them.
  void sort(cl_uint n, cl_mem keys, cl_mem order) const {
    const cl_uint size = std::bit_ceil(n);
    for (cl_uint k = 2; k <= size; k *= 2) {
      for (cl_uint j = k / 2; j > 0; j /= 2) {
        launch(sort_step_, size / 2, n, j, j == k / 2 ? k - 1 : j, keys, order);
      }
    }
  }

  Device device_;
  Owned<cl_kernel> make_keys_ = device_.kernel("make_keys");
  Owned<cl_kernel> sort_step_ = device_.kernel("sort_step");
};

std::unique_ptr<Builder> builder;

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
  builder->build(points, n, leaf_size, nodes, order, bounds);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
