// Bitonic sort with OpenCL, version 1: one launch per step.
//
// Before: one core ran the whole network.
// Change: the pairs of a step are disjoint, so each gets its own work-item.
// Barrier: the end of each launch; an in-order queue starts the next one only then.
// Remaining cost: every step reads and writes all keys in global memory, one key at a time, and
//   every call makes a new buffer and a padded copy on the host.
#include <algorithm>
#include <iostream>
#include <vector>

#include "bitonic.hpp"
#include "device.hpp"

namespace {

class Sorter {
 public:
  void sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) const {
    // The largest key is a safe padding: it sorts to the end.
    std::vector<std::int32_t> padded(lab::padded_size(n), INT32_MAX);
    std::copy_n(input, n, padded.begin());
    const std::size_t bytes = padded.size() * sizeof(std::int32_t);
    const Owned<cl_mem> keys = device_.buffer(bytes);
    check(clEnqueueWriteBuffer(device_.queue(), keys.get(), CL_TRUE, 0, bytes, padded.data(), 0,
                               nullptr, nullptr),
          "copying the keys in");

    const std::size_t pairs = padded.size() / 2;
    int left = lab::steps_to_run(padded.size(), steps);
    for (cl_uint k = 2; left > 0; k *= 2) {
      for (cl_uint j = k / 2; j > 0 && left > 0; j /= 2, --left) {
        set_arguments(run_step_.get(), keys.get(), k, j);
        check(clEnqueueNDRangeKernel(device_.queue(), run_step_.get(), 1, nullptr, &pairs, nullptr,
                                     0, nullptr, nullptr),
              "launching a step");
      }
    }
    // A kernel that faults shows here, in the copy that waits for it.
    check(clEnqueueReadBuffer(device_.queue(), keys.get(), CL_TRUE, 0, n * sizeof(std::int32_t),
                              output, 0, nullptr, nullptr),
          "copying the keys back");
  }

 private:
  Device device_;
  Owned<cl_kernel> run_step_ = device_.kernel("run_step");
};

// The contract's functions take no context, so what lasts between calls has to live here.
std::unique_ptr<Sorter> sorter;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

int setup() try {
  sorter = std::make_unique<Sorter>();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { sorter.reset(); }

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) try {
  if (n > 0) sorter->sort(input, output, n, steps);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
