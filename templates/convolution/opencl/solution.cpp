// Convolution with OpenCL. The milestones of README.md match the TODOs here and in kernels.cl.
// device.hpp has the set-up, and check(), which throws if a call has failed.
#include <iostream>

#include "convolution.hpp"
#include "device.hpp"

namespace {

class Solver {
 public:
  void run(const float* image, const float* filter, float* out, std::uint32_t width,
           std::uint32_t height, std::uint32_t radius) const {
    // TODO 1: upload() the image and the filter, make a device_.buffer(bytes) for the output,
    // set_arguments(), enqueue kernel_, and download() the output.
    // TODO 2: allow any size, 0 included.
    // TODO 3: check() the launch.
    throw std::runtime_error("convolve is not written yet");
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

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) try {
  solver->run(image, filter, out, width, height, radius);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
