// Monte-Carlo pi with OpenCL, version 1: a work-group for each block, and a tree in local memory.
//
// Before: one core drew every point.
// Change: each work-item counts on its own. Then half of them add in the other half's counts, and
//   so on, until the first has the block's sum (kernels.cl).
// Remaining cost: each counter is scrambled twice, once for each of its points.
#include <iostream>
#include <numeric>

#include "device.hpp"
#include "pi.hpp"

namespace {

constexpr std::size_t group_items = 64;  // GROUP_ITEMS in kernels.cl.

class Estimator {
 public:
  void count(cl_ulong seed, cl_uint blocks, cl_uint threads, cl_uint points,
             std::uint32_t* block_hits) {
    const std::size_t bytes = blocks * sizeof(cl_uint);
    const Owned<cl_mem> sums = device_.buffer(bytes);
    set_arguments(count_blocks_.get(), seed, threads, points, sums.get());
    const std::size_t items = blocks * group_items;
    check(clEnqueueNDRangeKernel(device_.queue(), count_blocks_.get(), 1, nullptr, &items,
                                 &group_items, 0, nullptr, nullptr),
          "launching the kernel");
    // This waits for the kernel, so a fault in it shows here.
    check(clEnqueueReadBuffer(device_.queue(), sums.get(), CL_TRUE, 0, bytes, block_hits, 0,
                              nullptr, nullptr),
          "copying the sums");
  }

 private:
  Device device_;
  Owned<cl_kernel> count_blocks_ = device_.kernel("count_blocks");
};

// The contract's functions take no context, so what lasts between calls has to live here.
std::unique_ptr<Estimator> estimator;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

int setup() try {
  estimator = std::make_unique<Estimator>();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { estimator.reset(); }

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits) try {
  estimator->count(seed, blocks, threads_per_block, points_per_thread, block_hits);
  // The second pass. The counts are on the host anyway, and their total needs 64 bits.
  *total_hits = std::accumulate(block_hits, block_hits + blocks, std::uint64_t{0});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
