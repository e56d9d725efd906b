// OpenCL's platforms, devices, contexts, queues and programs.
//
// The program is shown one platform with one device, the one that it is graded on. That device
// answers to any type and calls itself a GPU, because most programs accept nothing else.
#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "interposer/opencl.hpp"

namespace gpulab::interposer::opencl {
namespace {

struct Chosen {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
};

// The first device of the planned kind, which is also what the back end's probe reports.
const Chosen& chosen() {
  static const Chosen found = [] {
    std::array<cl_platform_id, 16> platforms{};
    REAL(clGetPlatformIDs)(platforms.size(), platforms.data(), nullptr);
    const cl_device_type type = recorder().plan().use_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      if (platform != nullptr &&
          REAL(clGetDeviceIDs)(platform, type, 1, &device, nullptr) == CL_SUCCESS) {
        return Chosen{platform, device};
      }
    }
    recorder().report(EventKind::machine_error, "clGetDeviceIDs", "CL_DEVICE_NOT_FOUND");
    return Chosen{};
  }();
  return found;
}

// A list of one, or of none.
template <typename Handle>
cl_int list(Handle only, cl_int error_if_none, cl_uint room, Handle* handles, cl_uint* count) {
  if ((handles == nullptr && count == nullptr) || (handles != nullptr && room == 0)) {
    return CL_INVALID_VALUE;
  }
  if (count != nullptr) *count = only != nullptr ? 1 : 0;
  if (only == nullptr) return error_if_none;
  if (handles != nullptr) *handles = only;
  return CL_SUCCESS;
}

cl_command_queue_properties profiling() {
  return recorder().plan().watch == protocol::Watch::device_time ? CL_QUEUE_PROFILING_ENABLE : 0;
}

void report_build_log(cl_program program) {
  std::size_t size = 0;
  REAL(clGetProgramBuildInfo)(program, chosen().device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  REAL(clGetProgramBuildInfo)(program, chosen().device, CL_PROGRAM_BUILD_LOG, size, log.data(),
                              nullptr);
  log.resize(std::min(std::strlen(log.c_str()), std::size_t{8192}));
  recorder().report(EventKind::build_log, "clBuildProgram", log);
}

constexpr std::string_view injected_log =
    "error: the grader made this build fail, to see what your program does\n";
std::atomic<cl_program> unbuilt_program = nullptr;

const char* error_name(cl_int status) {
#define NAMED(error) \
  std::pair { error, #error }
  constexpr std::array names{NAMED(CL_DEVICE_NOT_AVAILABLE),
                             NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                             NAMED(CL_OUT_OF_RESOURCES),
                             NAMED(CL_OUT_OF_HOST_MEMORY),
                             NAMED(CL_INVALID_VALUE),
                             NAMED(CL_INVALID_DEVICE),
                             NAMED(CL_INVALID_CONTEXT),
                             NAMED(CL_INVALID_COMMAND_QUEUE),
                             NAMED(CL_INVALID_HOST_PTR),
                             NAMED(CL_INVALID_MEM_OBJECT),
                             NAMED(CL_INVALID_BUILD_OPTIONS),
                             NAMED(CL_INVALID_PROGRAM),
                             NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
                             NAMED(CL_INVALID_KERNEL_NAME),
                             NAMED(CL_INVALID_KERNEL),
                             NAMED(CL_INVALID_ARG_INDEX),
                             NAMED(CL_INVALID_ARG_VALUE),
                             NAMED(CL_INVALID_ARG_SIZE),
                             NAMED(CL_INVALID_KERNEL_ARGS),
                             NAMED(CL_INVALID_WORK_DIMENSION),
                             NAMED(CL_INVALID_WORK_GROUP_SIZE),
                             NAMED(CL_INVALID_WORK_ITEM_SIZE),
                             NAMED(CL_INVALID_BUFFER_SIZE),
                             NAMED(CL_INVALID_GLOBAL_WORK_SIZE)};
#undef NAMED
  const auto* found = std::ranges::find(names, status, &std::pair<int, const char*>::first);
  return found != names.end() ? found->second : nullptr;
}

}  // namespace

cl_int report_status(const char* call, cl_int status) {
  if (status == CL_SUCCESS) return status;
  const bool may_be_the_machine = status == CL_DEVICE_NOT_AVAILABLE ||
                                  status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                                  status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
  const char* name = error_name(status);
  recorder().report(may_be_the_machine ? EventKind::machine_error : EventKind::device_error, call,
                    name != nullptr ? name : "error " + std::to_string(status));
  return status;
}

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

using ContextCallback = void (*)(const char*, const void*, std::size_t, void*);

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const bool fails = recorder().fails(__func__, Fault::device_call);
  return list(fails ? nullptr : chosen().platform, CL_PLATFORM_NOT_FOUND_KHR, room, platforms,
              count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type /*type*/, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  const bool fails = recorder().fails(__func__, Fault::device_call);
  if (platform != nullptr && platform != chosen().platform) return CL_INVALID_PLATFORM;
  return list(fails ? nullptr : chosen().device, CL_DEVICE_NOT_FOUND, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, std::size_t room, void* value,
                       std::size_t* size) {
  const cl_int status = REAL(clGetDeviceInfo)(device, what, room, value, size);
  if (status == CL_SUCCESS && what == CL_DEVICE_TYPE && value != nullptr) {
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  }
  return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices, ContextCallback callback, void* data,
                           cl_int* status) {
  return create(__func__, Fault::device_call, CL_DEVICE_NOT_AVAILABLE, status, [&](cl_int* result) {
    return REAL(clCreateContext)(properties, count, devices, callback, data, result);
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type /*type*/,
                                   ContextCallback callback, void* data, cl_int* status) {
  return create(__func__, Fault::device_call, CL_DEVICE_NOT_FOUND, status, [&](cl_int* result) {
    return REAL(clCreateContext)(properties, 1, &chosen().device, callback, data, result);
  });
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return create(__func__, Fault::device_call, CL_OUT_OF_RESOURCES, status, [&](cl_int* result) {
    return REAL(clCreateCommandQueue)(context, device, properties | profiling(), result);
  });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties,
                                                    cl_int* status) {
  std::vector<cl_queue_properties> all{CL_QUEUE_PROPERTIES, profiling()};
  for (; properties != nullptr && properties[0] != 0; properties += 2) {
    if (properties[0] == CL_QUEUE_PROPERTIES) {
      all[1] |= properties[1];
    } else {
      all.insert(all.end(), properties, properties + 2);
    }
  }
  all.push_back(0);
  return create(__func__, Fault::device_call, CL_OUT_OF_RESOURCES, status, [&](cl_int* result) {
    return REAL(clCreateCommandQueueWithProperties)(context, device, all.data(), result);
  });
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*callback)(cl_program, void*), void* data) {
  if (recorder().fails(__func__, Fault::program_build)) {
    unbuilt_program = program;
    return CL_BUILD_PROGRAM_FAILURE;
  }
  if (unbuilt_program == program) unbuilt_program = nullptr;
  const cl_int status = REAL(clBuildProgram)(program, count, devices, options, callback, data);
  if (status != CL_BUILD_PROGRAM_FAILURE) return report_status(__func__, status);
  report_build_log(program);
  return status;
}

// A build that was made to fail needs a log, or a program that prints it would seem silent.
cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info what,
                             std::size_t room, void* value, std::size_t* size) {
  const bool injected = program != nullptr && program == unbuilt_program;
  if (injected && what == CL_PROGRAM_BUILD_LOG) {
    if (size != nullptr) *size = injected_log.size() + 1;
    if (value != nullptr && room <= injected_log.size()) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, injected_log.data(), injected_log.size() + 1);
    return CL_SUCCESS;
  }
  const cl_int status = REAL(clGetProgramBuildInfo)(program, device, what, room, value, size);
  if (injected && what == CL_PROGRAM_BUILD_STATUS && status == CL_SUCCESS && value != nullptr) {
    *static_cast<cl_build_status*>(value) = CL_BUILD_ERROR;
  }
  return status;
}

// These two are never made to fail, but their own errors explain many a wrong answer.
cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status_out) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = REAL(clCreateKernel)(program, name, &status);
  if (status_out != nullptr) *status_out = status;
  report_status(__func__, status);
  return kernel;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  return report_status(__func__, REAL(clSetKernelArg)(kernel, index, size, value));
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace gpulab::interposer::opencl
