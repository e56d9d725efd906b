// What the OpenCL wrappers share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#pragma GCC visibility push(default)
#include <CL/cl.h>
#include <CL/cl_ext.h>
#pragma GCC visibility pop

#include "interposer/recorder.hpp"

// The real function that a wrapper of this name stands in for.
#define REAL(name)                                                                 \
  ([] {                                                                            \
    static auto* const function = gpulab::interposer::real<decltype(name)>(#name); \
    return function;                                                               \
  }())

namespace gpulab::interposer::opencl {

// Passes a real call's status on, and reports it if it is an error.
cl_int report_status(const char* call, cl_int status);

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
