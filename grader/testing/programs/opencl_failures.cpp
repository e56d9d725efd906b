// Prints what OpenCL says after one call fails. n / 2 picks the call. If n is odd the call is
// really wrong; if it is even the call is right, and it is for the interposer to fail it.
// NOLINTBEGIN
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>

#include "double.hpp"

#define SHOW(call) std::printf("%s = %d\n", #call, int(call))

int setup() { return 0; }

void teardown() {}

int double_all(const float*, float*, std::size_t n) {
  const bool real = n % 2 == 1;
  cl_device_id device = nullptr;
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source =
      real && n / 2 == 0 ? "wrong" : "__kernel void store(__global int* p) { *p = 1; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  SHOW(clBuildProgram(program, 1, &device, "", nullptr, nullptr));  // 0
  cl_int status = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, nullptr);
  SHOW(status);
  cl_kernel kernel = clCreateKernel(program, "store", &status);
  SHOW(status);
  if (kernel == nullptr) return 0;

  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, nullptr, nullptr);
  cl_mem argument = real && n / 2 == 2 ? nullptr : buffer;
  clSetKernelArg(kernel, 0, sizeof argument, &argument);
  const std::size_t items = real && n / 2 == 1 ? 1 << 20 : 1;
  cl_event event = nullptr;
  SHOW(clEnqueueNDRangeKernel(queue, kernel, 1, 0, &items, &items, 0, 0, &event));  // 1 2
  int host = 0;
  SHOW(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &host, 0, 0, 0));
  SHOW(clFinish(queue));
  if (event != nullptr) SHOW(clWaitForEvents(1, &event));
  SHOW(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, &host, 0, 0, 0));
  SHOW(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &host, 0, 0, 0));
  SHOW(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, &host, 0, 0, 0));
  SHOW(clFinish(queue));
  SHOW(clReleaseMemObject(buffer));
  return 0;
}
// NOLINTEND
