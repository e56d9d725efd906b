// The sum with OpenCL, version 1: a tree in local memory for each work-group (kernels.cl).
//
// Before: one core added every value.
// Launch: a work-item for each value. A spare one supplies 0, so that it still reaches the
//   barriers.
// Remaining cost: every value goes through the tree, in which most neighbouring work-items are
//   idle.
#include <iostream>
#include <vector>

#include "device.hpp"
#include "reduce.hpp"

namespace {

constexpr std::size_t group_items = 256;  // GROUP_ITEMS in kernels.cl.

class Solver {
 public:
  void run(const std::int32_t* values, std::size_t n, std::int64_t* total) const {
    *total = 0;
    if (n == 0) return;  // OpenCL refuses a buffer of no bytes.
    const std::size_t groups = (n + group_items - 1) / group_items;
    const Owned<cl_mem> device_values = upload(values, n * sizeof *values);
    const Owned<cl_mem> device_sums = device_.buffer(groups * sizeof(cl_long));
    set_arguments(kernel_.get(), device_values.get(), cl_ulong{n}, device_sums.get());
    const std::size_t items = groups * group_items;
    check(clEnqueueNDRangeKernel(device_.queue(), kernel_.get(), 1, nullptr, &items, &group_items,
                                 0, nullptr, nullptr),
          "launching the kernel");
    // OpenCL 1.2 has no 64-bit atomics, so the host adds up the groups' sums.
    std::vector<cl_long> sums(groups);
    download(device_sums, sums.data(), groups * sizeof(cl_long));
    for (const cl_long sum : sums) *total += sum;
  }

 private:
  [[nodiscard]] Owned<cl_mem> upload(const void* data, std::size_t bytes) const {
    Owned<cl_mem> buffer = device_.buffer(bytes);
    check(clEnqueueWriteBuffer(device_.queue(), buffer.get(), CL_TRUE, 0, bytes, data, 0, nullptr,
                               nullptr),
          "copying to the device");
    return buffer;
  }

  // This waits for the kernel, so a fault in it shows here.
  void download(const Owned<cl_mem>& buffer, void* data, std::size_t bytes) const {
    check(clEnqueueReadBuffer(device_.queue(), buffer.get(), CL_TRUE, 0, bytes, data, 0, nullptr,
                              nullptr),
          "copying from the device");
  }

  Device device_;
  Owned<cl_kernel> kernel_ = device_.kernel("sum_groups");
};

// The contract's functions take no context, so what lasts between calls has to live here.
std::unique_ptr<Solver> solver;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

int setup() try {
  solver = std::make_unique<Solver>();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { solver.reset(); }

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) try {
  solver->run(values, n, total);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
