// What the OpenCL wrappers share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#pragma GCC visibility push(default)
#include <CL/cl.h>
#include <CL/cl_ext.h>
#pragma GCC visibility pop

#include "interposer/recorder.hpp"

namespace gpulab::interposer::opencl {

// Passes a real call's status on, and reports it if it is an error.
cl_int report_status(const char* call, cl_int status);

// Where a command goes, what it waits for, and where its event is wanted.
struct Queueing {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;

  // Takes the place of a command that is not run, so that its event is still a real one.
  [[nodiscard]] cl_int skip() const {
    return REAL(clEnqueueMarkerWithWaitList)(queue, wait_count, wait_list, event);
  }
};

// Makes the real call, and puts its event where it is told to.
using Enqueue = std::function<cl_int(cl_event*)>;

// Fails a copy as planned, or has `real_call` make it. If it `waits`, a kernel's fault shows in it.
cl_int transfer(const char* call, cl_bool waits, const Queueing& where, const Enqueue& real_call);

// Call this before a launch. It does nothing unless Oclgrind is tracing unwritten values.
void show_buffers_as_written(const Queueing& where);

// For the calls that return a handle: fails as planned with `error`, or has `make` make the handle.
template <typename Make>
auto create(const char* call, Fault fault, cl_int error, cl_int* status_out, Make make) {
  cl_int status = error;
  decltype(make(&status)) handle = nullptr;
  if (!recorder().fails(call, fault)) {
    handle = make(&status);
    report_status(call, status);
  }
  if (status_out != nullptr) *status_out = status;
  return handle;
}

}  // namespace gpulab::interposer::opencl
