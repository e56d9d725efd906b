// Another correct style: short and plain. Most of the known mistakes are patches on it.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "bitonic.hpp"

namespace {

struct Device {
  cl_context context;
  cl_command_queue queue;
  cl_kernel kernel;
};

Device& the_device() {
  static Device device{};
  return device;
}

void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL error %d\n", status);
  std::exit(1);
}

}  // namespace

int setup() {
  auto& [context, queue, kernel] = the_device();
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_int status = CL_SUCCESS;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status);
  queue = clCreateCommandQueue(context, device, 0, &status);
  check(status);
  std::string source;
  std::getline(std::ifstream("kernels.cl"), source, '\0');
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  kernel = clCreateKernel(program, "run_step", nullptr);
  return 0;
}

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  auto& [context, queue, kernel] = the_device();
  if (n == 0) return 0;
  const std::size_t size = lab::padded_size(n);
  std::vector<std::int32_t> all(size, INT32_MAX);
  std::copy_n(input, n, all.data());
  cl_int status = CL_SUCCESS;
  cl_mem keys = clCreateBuffer(context, CL_MEM_READ_WRITE, 4 * size, nullptr, &status);
  check(status);
  check(clEnqueueWriteBuffer(queue, keys, CL_TRUE, 0, 4 * size, all.data(), 0, nullptr, nullptr));

  const std::size_t half = size / 2;
  int left = lab::steps_to_run(size, steps);
  for (cl_uint k = 2; left > 0; k *= 2) {
    for (cl_uint j = k / 2; j > 0 && left > 0; j /= 2, --left) {
      clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&keys));
      clSetKernelArg(kernel, 1, sizeof k, &k);
      clSetKernelArg(kernel, 2, sizeof j, &j);
      check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &half, nullptr, 0, nullptr, nullptr));
    }
  }
  check(clEnqueueReadBuffer(queue, keys, CL_TRUE, 0, 4 * n, output, 0, nullptr, nullptr));
  clReleaseMemObject(keys);
  return 0;
}
