// Tests put their own CHECK in front of this file, to try each style of handling errors.
// NOLINTBEGIN: written as students write.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <fstream>
#include <string>

#include "double.hpp"

#ifndef CHECK
#define CHECK(ok) \
  if (!(ok)) goto fail
#endif

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;

int setup() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_program program = nullptr;
  std::string source;
  std::getline(std::ifstream("kernels.cl"), source, '\0');
  const char* text = source.c_str();
  CHECK(clGetPlatformIDs(1, &platform, nullptr) == 0);
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == 0);
  CHECK(context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
  CHECK(queue = clCreateCommandQueue(context, device, 0, nullptr));
  program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  CHECK(clBuildProgram(program, 1, &device, "", nullptr, nullptr) == 0);
  kernel = clCreateKernel(program, "twice", nullptr);
  return 0;
fail:
  std::fputs("a call failed\n", stderr);
  return 1;
}

void teardown() {}

int double_all(const float* input, float* output, std::size_t n) {
  if (n == 0) return 0;
  const std::size_t one = 1;
  cl_mem values = nullptr;
  CHECK(values = clCreateBuffer(context, CL_MEM_READ_WRITE, 4 * n, nullptr, nullptr));
  CHECK(clEnqueueWriteBuffer(queue, values, CL_TRUE, 0, 4 * n, input, 0, 0, 0) == 0);
  clSetKernelArg(kernel, 0, sizeof values, &values);
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, &one, 0, 0, 0) == 0);
  CHECK(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, 4 * n, output, 0, 0, 0) == 0);
  clReleaseMemObject(values);
  return 0;
fail:
  std::fputs("a call failed\n", stderr);
  return 1;
}
// NOLINTEND
