// Monte-Carlo pi with OpenCL. README.md explains it, and its milestones match the TODOs here and in
// kernels.cl. device.hpp has the set-up, and check(), which throws if a call has failed.
#include <iostream>

#include "device.hpp"
#include "pi.hpp"

class Estimator {
 public:
  void count(cl_ulong seed, cl_uint blocks, cl_uint threads, cl_uint points,
             std::uint32_t* block_hits) {
    // TODO 1: make a device_.buffer(bytes) for the sums, set_arguments(), enqueue count_blocks_,
    // and
    //   read the buffer into block_hits.
    // TODO 4: check() every copy and launch.
    throw std::runtime_error("monte_carlo_pi is not written yet");
  }

 private:
  Device device_;
  Owned<cl_kernel> count_blocks_ = device_.kernel("count_blocks");
};

std::unique_ptr<Estimator> estimator;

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
  // TODO 1 and 3: add the blocks' counts up into *total_hits, which may pass 2^32.
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
