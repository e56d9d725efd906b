// The CUDA runtime's functions that are wrapped, each with the kind of call that it is.
// Any other goes straight to the runtime.
#include "interposer/cuda_runtime.hpp"
#include "interposer/recorder.hpp"

namespace cuda = gpulab::interposer::cuda;
using cuda::Word;

#define WRAP(name, handler) WRAP_CALL(name, cuda::handler)

// With per-thread default streams, the headers add one of two suffixes.
#define WRAP_PTDS(name, handler) WRAP(name, handler) WRAP(name##_ptds, handler)
#define WRAP_PTSZ(name, handler) WRAP(name, handler) WRAP(name##_ptsz, handler)

#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the runtime's names.

WRAP(cudaGetDeviceCount, query)
WRAP(cudaGetDevice, query)
WRAP(cudaSetDevice, query)
WRAP(cudaChooseDevice, query)
WRAP(cudaGetDeviceProperties, query)
WRAP(cudaGetDeviceProperties_v2, query)
WRAP(cudaDeviceGetAttribute, query)

WRAP(cudaGetLastError, take_last_error)
WRAP(cudaPeekAtLastError, peek_at_last_error)
WRAP(cudaDeviceReset, reset)

WRAP(cudaMemGetInfo, use_context)
WRAP(cudaStreamCreate, use_context)
WRAP(cudaStreamCreateWithFlags, use_context)
WRAP(cudaStreamCreateWithPriority, use_context)
WRAP(cudaStreamDestroy, use_context)
WRAP(cudaEventCreate, use_context)
WRAP(cudaEventCreateWithFlags, use_context)
WRAP(cudaEventDestroy, use_context)
WRAP(cudaEventElapsedTime, use_context)
WRAP(cudaCreateTextureObject, use_context)
WRAP(cudaDestroyTextureObject, use_context)
WRAP(cudaCreateSurfaceObject, use_context)
WRAP(cudaDestroySurfaceObject, use_context)
WRAP(cudaFuncSetAttribute, use_context)
WRAP(cudaFuncGetAttributes, use_context)
WRAP_PTSZ(cudaEventRecord, use_context)
WRAP_PTSZ(cudaStreamWaitEvent, use_context)

WRAP(cudaDeviceSynchronize, wait)
WRAP(cudaEventSynchronize, wait)
WRAP(cudaEventQuery, wait)

WRAP_PTSZ(cudaStreamSynchronize, wait)
WRAP_PTSZ(cudaStreamQuery, wait)

WRAP(cudaMalloc, allocate)
WRAP(cudaMallocManaged, allocate)
WRAP(cudaMallocPitch, allocate_pitched)
WRAP(cudaMallocHost, allocate_pinned)
WRAP(cudaHostAlloc, allocate_pinned)
WRAP_PTSZ(cudaMallocAsync, allocate_on_stream)
WRAP(cudaMallocArray, allocate_object)
WRAP(cudaMalloc3DArray, allocate_object)
WRAP(cudaGraphInstantiate, allocate_object)
WRAP(cudaGraphInstantiateWithFlags, allocate_object)
WRAP(cudaGraphExecDestroy, release_on_stream)
WRAP(cudaFreeArray, release)
WRAP(cudaFreeHost, release)
WRAP(cudaFree, release)
WRAP_PTSZ(cudaFreeAsync, release_on_stream)
WRAP(cudaHostRegister, register_host)
WRAP(cudaHostUnregister, unregister_host)

WRAP_PTDS(cudaMemcpy, copy)
WRAP_PTDS(cudaMemcpy2D, copy)
WRAP_PTDS(cudaMemcpy3D, copy)
WRAP_PTDS(cudaMemcpyToArray, copy)
WRAP_PTDS(cudaMemcpyFromArray, copy)
WRAP_PTDS(cudaMemcpy2DToArray, copy)
WRAP_PTDS(cudaMemcpy2DFromArray, copy)
WRAP_PTDS(cudaMemcpyToSymbol, copy)
WRAP_PTDS(cudaMemcpyFromSymbol, copy)
WRAP_PTSZ(cudaMemcpyAsync, copy_on_stream)
WRAP_PTSZ(cudaMemcpy2DAsync, copy_on_stream)
WRAP_PTSZ(cudaMemcpyFromSymbolAsync, copy_on_stream)
WRAP_PTSZ(cudaMemcpy2DFromArrayAsync, copy_on_stream)
WRAP_PTSZ(cudaMemcpy2DToArrayAsync, fill)
WRAP_PTSZ(cudaMemcpyToSymbolAsync, fill)
WRAP_PTDS(cudaMemset, fill)
WRAP_PTDS(cudaMemset2D, fill)
WRAP_PTSZ(cudaMemsetAsync, fill)

// Every way to start a kernel must be here, or a program that uses the device would seem not to.
WRAP_PTSZ(__cudaLaunchKernel, launch)
WRAP_PTSZ(cudaLaunchKernel, launch)
WRAP_PTSZ(cudaLaunchCooperativeKernel, launch)
WRAP_PTSZ(cudaLaunchKernelExC, launch_configured)
WRAP_PTSZ(cudaGraphLaunch, launch)
WRAP(cudaGraphAddKernelNode, add_kernel_node)
WRAP_PTSZ(cudaStreamBeginCapture, begin_capture)
WRAP_PTSZ(cudaStreamEndCapture, end_capture)
WRAP(__cudaGetKernel, find_kernel)

// This function takes ten words. It is the only place where the runtime is told a kernel's name.
extern "C" void __cudaRegisterFunction(Word module, Word stub, Word symbol, const char* name,
                                       Word e, Word f, Word g, Word h, Word i, Word j) {
  cuda::name_kernel(stub, name);
  gpulab::real<decltype(__cudaRegisterFunction)>("__cudaRegisterFunction")(module, stub, symbol,
                                                                           name, e, f, g, h, i, j);
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#pragma GCC visibility pop
