// The convolution with OpenCL, version 2: the filter in constant memory, and a tile with its halo.
//
// Before: every product loaded a weight and a pixel from global memory, and tested the edges.
// Change: a work-group loads its pixels into local memory, with the halo around them that the
//   filter reaches. Pixels outside the image are stored as 0, so the sum needs no tests. The
//   largest filter has a copy of the sum that the compiler can unroll (kernels.cl).
// Remaining cost: one load from local memory for each product.
#include <iostream>

#include "convolution.hpp"
#include "device.hpp"

namespace {

constexpr std::array<std::size_t, 2> group{32, 8};  // As in kernels.cl.

class Solver {
 public:
  void run(const float* image, const float* filter, float* out, std::uint32_t width,
           std::uint32_t height, std::uint32_t radius) const {
    if (width == 0 || height == 0) return;  // OpenCL refuses a buffer of no bytes.
    const std::size_t bytes = std::size_t{width} * height * sizeof(float);
    const std::size_t taps = (2 * radius) + 1;
    const Owned<cl_mem> device_image = upload(image, bytes);
    const Owned<cl_mem> device_filter = upload(filter, taps * taps * sizeof(float));
    const Owned<cl_mem> device_out = device_.buffer(bytes);
    set_arguments(kernel_.get(), device_image.get(), device_filter.get(), device_out.get(), width,
                  height, radius);
    const std::array<std::size_t, 2> items{(width + group[0] - 1) / group[0] * group[0],
                                           (height + group[1] - 1) / group[1] * group[1]};
    check(clEnqueueNDRangeKernel(device_.queue(), kernel_.get(), 2, nullptr, items.data(),
                                 group.data(), 0, nullptr, nullptr),
          "launching the kernel");
    download(device_out, out, bytes);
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
  Owned<cl_kernel> kernel_ = device_.kernel("filter_pixels");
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

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) try {
  solver->run(image, filter, out, width, height, radius);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
