// Vector addition with OpenCL. The milestones of README.md match the TODOs here and in kernels.cl.
// device.hpp has the set-up, and check(), which throws if a call has failed.
#include <iostream>

#include "device.hpp"
#include "vecadd.hpp"

namespace {

class Solver {
 public:
  void run(const float* a, const float* b, float* sum, std::size_t n) const {
    // TODO 1: upload() a and b, make a device_.buffer(bytes) for the sum, set_arguments(), enqueue
    // kernel_, and download() the sum.
    // TODO 2: allow any n, 0 included.
    // TODO 3: check() the launch.
    throw std::runtime_error("vector_add is not written yet");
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
  Owned<cl_kernel> kernel_ = device_.kernel("add");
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

int vector_add(const float* a, const float* b, float* sum, std::size_t n) try {
  solver->run(a, b, sum, n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
