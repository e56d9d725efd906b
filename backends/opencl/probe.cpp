// Prints the first OpenCL GPU and the first OpenCL CPU. Given "gpu" or "cpu", it also runs a kernel
// on that one.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <string_view>

namespace {

// A call that fails leaves a null handle, which fails the next; the process ends soon after.
bool runs_a_kernel(cl_device_id device) {
  const char* source = "__kernel void compute(__global int* answer) { *answer = 42; }";
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "compute", nullptr);
  cl_int answer = 0;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof answer, nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer));
  clEnqueueTask(queue, kernel, 0, nullptr, nullptr);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof answer, &answer, 0, nullptr, nullptr);
  return answer == 42;
}

cl_device_id first_device(cl_device_type type) {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    cl_device_id device = nullptr;
    if (platform != nullptr && clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS) {
      return device;
    }
  }
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  for (const char* kind : {"gpu", "cpu"}) {
    cl_device_id device =
        first_device(std::string_view(kind) == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    if (device == nullptr) continue;
    if (argc > 1 && std::string_view(kind) == argv[1] && !runs_a_kernel(device)) {
      std::puts("a small kernel did not build, or gave a wrong result");
      return 1;
    }
    std::array<char, 256> name{};
    clGetDeviceInfo(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
    std::printf("%s\t%s\n", kind, name.data());
  }
}
