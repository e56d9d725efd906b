// Reduction with OpenCL. The milestones of README.md match the TODOs here and in kernels.cl.
// device.hpp has the set-up, and check(), which throws if a call has failed.
#include <iostream>

#include "device.hpp"
#include "reduce.hpp"

namespace {

class Solver {
 public:
  void run(const std::int32_t* values, std::size_t n, std::int64_t* total) const {
    // TODO 1: upload() the values, make a device_.buffer(bytes) for the groups' sums,
    // set_arguments(), enqueue kernel_, download() the sums, and add them up.
    // TODO 2: allow any n, 0 included.
    // TODO 3: check() the launch.
    throw std::runtime_error("reduce_sum is not written yet");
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
std::unique_ptr<Solver> solver;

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
