// The calls of cuBLAS, cuFFT and cuRAND that are traced and failed. Any other goes straight to its
// library.
//
// A handle, a plan and a device generator each hold device memory, so making one counts as an
// allocation. A routine counts as a launch. A library reports only through the status that it
// returns: cudaGetLastError never shows its errors.
#include <set>

#include "callstack/callstack.hpp"
#include "interposer/cuda_runtime.hpp"
#include "interposer/recorder.hpp"

namespace gpulab::interposer::cuda {
namespace {

struct CudaLibrary {
  Error allocation_failed{};
  Error routine_failed{};
  Error transfer_failed{};
  const char* status_prefix = "";  // The numbers of its statuses are shown after this.
  bool has_int_handles = false;

  // An int handle is moved clear of null. It cannot be mistaken for an address.
  [[nodiscard]] const void* key_of(Word handle) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only a key.
    return reinterpret_cast<const void*>(has_int_handles ? (handle & 0xFFFFFFFFU) + 1 : handle);
  }
};

constexpr CudaLibrary cublas{3, 13, 11, "cublasStatus_t "};
constexpr CudaLibrary cufft{2, 6, 6, "cufftResult ", true};
constexpr CudaLibrary curand{102, 201, 201, "curandStatus_t "};

struct DeviceGenerators {
  std::mutex mutex;
  std::set<Word> handles;
};

DeviceGenerators& device_generators() {
  static auto* const generators = new DeviceGenerators;  // Never destroyed: destructors use it.
  return *generators;
}

Error call_library(const Call& call, const CudaLibrary& library) {
  const Error status = call.pass_on();
  if (status == 0) return status;
  if (recorder().plans(Fault::no_device)) {
    recorder().injected(call.name, Fault::no_device);
  } else {
    auto* const name_of =
        &library == &cublas ? real<const char*(Error)>("cublasGetStatusName") : nullptr;
    recorder().report(
        status == library.allocation_failed ? EventKind::machine_error : EventKind::device_error,
        call.name,
        name_of != nullptr ? name_of(status) : library.status_prefix + std::to_string(status));
  }
  return status;
}

Error create_handle(const Call& call, const CudaLibrary& library) {
  if (recorder().fails(call.name, Fault::allocation) || has_faulted()) {
    if (call.words[0] != 0 && library.has_int_handles) *call.pointer<int>(0) = -1;
    if (call.words[0] != 0 && !library.has_int_handles) *call.pointer<Word>(0) = 0;
    return library.allocation_failed;
  }
  const Error status = call_library(call, library);
  if (status == 0) {
    recorder().acquired(library.key_of(library.has_int_handles ? *call.pointer<unsigned>(0)
                                                               : *call.pointer<Word>(0)),
                        0, call.name);
  }
  return status;
}

Error destroy_handle(const Call& call, const CudaLibrary& library) {
  recorder().released(library.key_of(call.words[0]));
  return call.pass_on();
}

Error run_routine(const Call& call, const CudaLibrary& library) {
  if (has_faulted() || recorder().fails(call.name, Fault::library_call))
    return library.routine_failed;
  const bool has_no_handle =
      library.has_int_handles ? static_cast<int>(call.words[0]) == -1 : call.words[0] == 0;
  if (has_no_handle && recorder().has_injected(Fault::allocation)) {
    recorder().report(EventKind::used_failed, call.name);
    return library.routine_failed;
  }
  if (recorder().watching() && skips_kernel(call.name)) return 0;
  recorder().report(EventKind::kernel, call.name, call.name);
  const Error status = call_library(call, library);
  if (status == 0) check_for_failed_pointer(call.name);
  return status;
}

// A routine that brings its result to the host waits for the device, and so meets a kernel's fault.
template <std::size_t Result>
Error run_reduction(const Call& call, const CudaLibrary& library) {
  const Error status = run_routine(call, library);
  if (status != 0 || !recorder().has_injected(Fault::kernel_fault) ||
      !is_pageable(call.words[Result]))
    return status;
  surface_fault();
  return has_faulted() ? library.routine_failed : status;
}

Error copy_on_library_stream(const Call& call, const CudaLibrary& library) {
  if (has_faulted() || recorder().fails(call.name, Fault::transfer)) return library.transfer_failed;
  const Error status = call_library(call, library);
  if (status != 0 && recorder().has_injected(Fault::allocation))
    recorder().report(EventKind::used_failed, call.name);
  return status;
}

Error copy_for_library(const Call& call, const CudaLibrary& library) {
  surface_fault();
  return copy_on_library_stream(call, library);
}

Error create_generator(const Call& call, const CudaLibrary& library) {
  const Error status = create_handle(call, library);
  const std::scoped_lock lock(device_generators().mutex);
  if (status == 0) device_generators().handles.insert(*call.pointer<Word>(0));
  return status;
}

Error destroy_generator(const Call& call, const CudaLibrary& library) {
  const std::scoped_lock lock(device_generators().mutex);
  device_generators().handles.erase(call.words[0]);
  return destroy_handle(call, library);
}

// A generator on the host does no work of the device's.
Error generate(const Call& call, const CudaLibrary& library) {
  std::unique_lock lock(device_generators().mutex);
  const bool is_on_host =
      call.words[0] != 0 && !device_generators().handles.contains(call.words[0]);
  lock.unlock();
  return is_on_host ? call.pass_on() : run_routine(call, library);
}

// The libraries call each other too, and those calls are not the program's.
Error dispatch(Call call, Error (*handler)(const Call&, const CudaLibrary&),
               const CudaLibrary& library, const char* plain_name, const void* caller) {
  call.name = plain_name;
  return callstack::is_in_program(caller) ? handler(call, library) : call.pass_on();
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): the libraries' names.
#pragma GCC visibility push(default)

// The headers turn most names of cuBLAS into NAME_v2. Messages leave the suffix out.
#define WRAP_LIBRARY(library, name, suffix, handler)                           \
  WRAP_CALL(library##name##suffix, dispatch, handler, library, #library #name, \
            __builtin_return_address(0))
#define WRAP_REAL(name, suffix, handler) \
  WRAP_LIBRARY(cublas, S##name, suffix, handler) WRAP_LIBRARY(cublas, D##name, suffix, handler)
#define WRAP_COMPLEX(name, suffix, handler) \
  WRAP_LIBRARY(cublas, C##name, suffix, handler) WRAP_LIBRARY(cublas, Z##name, suffix, handler)
#define WRAP_ROUTINE(name, suffix) \
  WRAP_REAL(name, suffix, run_routine) WRAP_COMPLEX(name, suffix, run_routine)
#define WRAP_SUMMARIES(real_prefix, letter)                      \
  WRAP_LIBRARY(cublas, real_prefix##nrm2, _v2, run_reduction<4>) \
  WRAP_LIBRARY(cublas, real_prefix##asum, _v2, run_reduction<4>) \
  WRAP_LIBRARY(cublas, I##letter##amax, _v2, run_reduction<4>)   \
  WRAP_LIBRARY(cublas, I##letter##amin, _v2, run_reduction<4>)
#define WRAP_COPIES(name)                        \
  WRAP_LIBRARY(cublas, name, , copy_for_library) \
  WRAP_LIBRARY(cublas, name##Async, , copy_on_library_stream)

WRAP_LIBRARY(cublas, Create, _v2, create_handle)
WRAP_LIBRARY(cublas, Destroy, _v2, destroy_handle)
WRAP_COPIES(SetVector)
WRAP_COPIES(GetVector)
WRAP_COPIES(SetMatrix)
WRAP_COPIES(GetMatrix)
WRAP_ROUTINE(axpy, _v2)
WRAP_ROUTINE(scal, _v2)
WRAP_ROUTINE(copy, _v2)
WRAP_ROUTINE(swap, _v2)
WRAP_ROUTINE(gemv, _v2)
WRAP_ROUTINE(symv, _v2)
WRAP_ROUTINE(trmv, _v2)
WRAP_ROUTINE(trsv, _v2)
WRAP_ROUTINE(syr, _v2)
WRAP_ROUTINE(symm, _v2)
WRAP_ROUTINE(trmm, _v2)
WRAP_ROUTINE(syrk, _v2)
WRAP_ROUTINE(trsm, _v2)
WRAP_ROUTINE(gemm, _v2)
WRAP_ROUTINE(geam, )
WRAP_ROUTINE(dgmm, )
WRAP_ROUTINE(gemmBatched, )
WRAP_ROUTINE(gemmStridedBatched, )
WRAP_REAL(rot, _v2, run_routine)
WRAP_REAL(ger, _v2, run_routine)
WRAP_COMPLEX(geru, _v2, run_routine)
WRAP_COMPLEX(gerc, _v2, run_routine)
WRAP_REAL(dot, _v2, run_reduction<6>)
WRAP_COMPLEX(dotu, _v2, run_reduction<6>)
WRAP_COMPLEX(dotc, _v2, run_reduction<6>)
WRAP_SUMMARIES(S, s)
WRAP_SUMMARIES(D, d)
WRAP_SUMMARIES(Sc, c)
WRAP_SUMMARIES(Dz, z)
WRAP_LIBRARY(cublas, Csscal, _v2, run_routine)
WRAP_LIBRARY(cublas, Zdscal, _v2, run_routine)
WRAP_LIBRARY(cublas, Hgemm, , run_routine)
WRAP_LIBRARY(cublas, HgemmBatched, , run_routine)
WRAP_LIBRARY(cublas, HgemmStridedBatched, , run_routine)
WRAP_LIBRARY(cublas, SgemmEx, , run_routine)
WRAP_LIBRARY(cublas, GemmEx, , run_routine)
WRAP_LIBRARY(cublas, GemmBatchedEx, , run_routine)
WRAP_LIBRARY(cublas, GemmStridedBatchedEx, , run_routine)

WRAP_LIBRARY(cufft, Create, , create_handle)
WRAP_LIBRARY(cufft, Plan1d, , create_handle)
WRAP_LIBRARY(cufft, Plan2d, , create_handle)
WRAP_LIBRARY(cufft, Plan3d, , create_handle)
WRAP_LIBRARY(cufft, PlanMany, , create_handle)
WRAP_LIBRARY(cufft, Destroy, , destroy_handle)
WRAP_LIBRARY(cufft, ExecC2C, , run_routine)
WRAP_LIBRARY(cufft, ExecR2C, , run_routine)
WRAP_LIBRARY(cufft, ExecC2R, , run_routine)
WRAP_LIBRARY(cufft, ExecZ2Z, , run_routine)
WRAP_LIBRARY(cufft, ExecD2Z, , run_routine)
WRAP_LIBRARY(cufft, ExecZ2D, , run_routine)
WRAP_LIBRARY(cufft, XtExec, , run_routine)

WRAP_LIBRARY(curand, CreateGenerator, , create_generator)
WRAP_LIBRARY(curand, DestroyGenerator, , destroy_generator)
WRAP_LIBRARY(curand, Generate, , generate)
WRAP_LIBRARY(curand, GenerateLongLong, , generate)
WRAP_LIBRARY(curand, GenerateUniform, , generate)
WRAP_LIBRARY(curand, GenerateUniformDouble, , generate)
WRAP_LIBRARY(curand, GenerateNormal, , generate)
WRAP_LIBRARY(curand, GenerateNormalDouble, , generate)
WRAP_LIBRARY(curand, GenerateLogNormal, , generate)
WRAP_LIBRARY(curand, GenerateLogNormalDouble, , generate)
WRAP_LIBRARY(curand, GeneratePoisson, , generate)

#pragma GCC visibility pop
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

}  // namespace gpulab::interposer::cuda
