// Bitonic sort with OpenCL. README.md explains the network, and its milestones match the TODOs here
// and in kernels.cl. device.hpp has the set-up, and check(), which throws if a call has failed.
#include <iostream>

#include "bitonic.hpp"
#include "device.hpp"

class Sorter {
 public:
  void sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
    // TODO 1: write `input` to a device_.buffer(bytes); for each (k, j), set_arguments() and
    //   enqueue run_step_; then read the buffer into `output`.
    // TODO 2: stop after lab::steps_to_run(size, steps) steps.
    // TODO 3: pad n keys to size = lab::padded_size(n). A buffer cannot have 0 bytes.
    // TODO 4: check() every copy and launch.
    // TODO 5: run the steps with a small j in local memory, many to a launch.
    throw std::runtime_error("bitonic_sort is not written yet");
  }

 private:
  Device device_;
  Owned<cl_kernel> run_step_ = device_.kernel("run_step");
};

std::unique_ptr<Sorter> sorter;

int setup() try {
  sorter = std::make_unique<Sorter>();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { sorter.reset(); }

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) try {
  sorter->sort(input, output, n, steps);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
