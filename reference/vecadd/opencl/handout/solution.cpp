// Vector addition with OpenCL: make buffers, copy, enqueue the kernel, and copy back.
//
// Before: one core added every pair.
// Launch: a work-item for each element, rounded up to whole work-groups.
// Remaining cost: the three copies.
#include <iostream>

#include "device.hpp"
#include "vecadd.hpp"

namespace {

constexpr std::size_t group_items = 256;

class Solver {
 public:
  void run(const float* a, const float* b, float* sum, std::size_t n) const {
    if (n == 0) return;  // OpenCL refuses a buffer of no bytes.
    const std::size_t bytes = n * sizeof(float);
    const Owned<cl_mem> device_a = upload(a, bytes);
    const Owned<cl_mem> device_b = upload(b, bytes);
    const Owned<cl_mem> device_sum = device_.buffer(bytes);
    set_arguments(kernel_.get(), device_a.get(), device_b.get(), device_sum.get(), cl_ulong{n});
    const std::size_t items = (n + group_items - 1) / group_items * group_items;
    check(clEnqueueNDRangeKernel(device_.queue(), kernel_.get(), 1, nullptr, &items, &group_items,
                                 0, nullptr, nullptr),
          "launching the kernel");
    download(device_sum, sum, bytes);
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

int vector_add(const float* a, const float* b, float* sum, std::size_t n) try {
  solver->run(a, b, sum, n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
