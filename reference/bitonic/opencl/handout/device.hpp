// The OpenCL set-up that every program needs: a device, a queue, and kernels.cl built for it.
// Failures are exceptions, and every handle releases itself.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <fstream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

inline void check(cl_int status, const std::string& doing) {
  if (status != CL_SUCCESS) {
    throw std::runtime_error(doing + ": OpenCL error " + std::to_string(status));
  }
}

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

template <typename... Arguments>
void set_arguments(cl_kernel kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  // NOLINTNEXTLINE(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)
  (check(clSetKernelArg(kernel, index++, sizeof(Arguments), &arguments), "setting an argument"),
   ...);
}

class Device {
 public:
  Device() {
    cl_device_id id = find_device();
    cl_int status = CL_SUCCESS;
    context_.reset(clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status));
    check(status, "creating a context");
    queue_.reset(clCreateCommandQueue(context_.get(), id, 0, &status));
    check(status, "creating a queue");

    std::ifstream file("kernels.cl");
    if (!file) throw std::runtime_error("kernels.cl is not in the working directory");
    const std::string source(std::istreambuf_iterator<char>(file), {});
    const char* text = source.c_str();
    program_.reset(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &status));
    check(status, "reading kernels.cl");
    if (clBuildProgram(program_.get(), 1, &id, "", nullptr, nullptr) != CL_SUCCESS) {
      throw std::runtime_error("kernels.cl does not build:\n" + build_log(id));
    }
  }

  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }

  [[nodiscard]] Owned<cl_kernel> kernel(const std::string& name) const {
    cl_int status = CL_SUCCESS;
    Owned<cl_kernel> made(clCreateKernel(program_.get(), name.c_str(), &status), clReleaseKernel);
    check(status, "finding the kernel " + name);
    return made;
  }

  // Given `host`, the buffer is a view of that memory rather than new memory.
  [[nodiscard]] Owned<cl_mem> buffer(std::size_t bytes, void* host = nullptr) const {
const cl_mem_flags flags = host != nullptr ? CL_MEM_USE_HOST_PTR : CL_MEM_READ_WRITE;
cl_int status = CL_SUCCESS;
    Owned<cl_mem> made(clCreateBuffer(context_.get(), flags, bytes, host, &status),
                       clReleaseMemObject);
    check(status, "allocating a buffer");
    return made;
  }

 private:
  // A GPU if any platform has one, else whatever there is.
  static cl_device_id find_device() {
    std::array<cl_platform_id, 16> platforms{};
    cl_uint count = 0;
    check(clGetPlatformIDs(platforms.size(), platforms.data(), &count), "looking for a platform");
    for (const cl_device_type type :
         std::array<cl_device_type, 2>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
      for (cl_uint i = 0; i < count && i < platforms.size(); ++i) {
        cl_device_id id = nullptr;
        if (clGetDeviceIDs(platforms[i], type, 1, &id, nullptr) == CL_SUCCESS) return id;
      }
    }
    throw std::runtime_error("there is no OpenCL device");
  }

  std::string build_log(cl_device_id id) const {
    std::size_t size = 0;
    clGetProgramBuildInfo(program_.get(), id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    clGetProgramBuildInfo(program_.get(), id, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    return log;
  }

  Owned<cl_context> context_{nullptr, clReleaseContext};
  Owned<cl_command_queue> queue_{nullptr, clReleaseCommandQueue};
  Owned<cl_program> program_{nullptr, clReleaseProgram};
};
