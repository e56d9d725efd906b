// How each kind of CUDA runtime call is traced and failed. cuda_symbols.cpp sorts the calls.
//
// Failures follow what CUDA 13 does on an H100, which the [gpu] tests compare side by side:
//  - a failed allocation sets the pointer to null;
//  - every failure becomes the thread's last error, until cudaGetLastError takes it;
//  - a refused launch shows only there: cudaDeviceSynchronize succeeds;
//  - a kernel's fault shows at the next call that waits, and from then on in every call that needs
//    the context, cudaDeviceReset notwithstanding.
//
// No CUDA header is used, so one build of gpulab serves CUDA 12 and 13, even if installed later.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

namespace gpulab::interposer::cuda {

using Error = int;
using Word = std::uintptr_t;

// A call on its way to the real runtime or library. On x86-64 and Arm64 every wrapped function's
// arguments fit in 24 integer words (a dim3 takes two) and two floating-point registers. Passing
// more than it takes is harmless.
struct Call {
  using Words = std::array<Word, 24>;

  const char* name;
  void* function;
  Words words;
  std::array<double, 2> reals;

  [[nodiscard]] Error pass_on() const {
    return std::apply(
        [&](auto... word) {
          return reinterpret_cast<Error (*)(double, double, decltype(word)...)>(function)(
              reals[0], reals[1], word...);
        },
        words);
  }

  template <typename T>
  [[nodiscard]] T* pointer(std::size_t index) const {
    return reinterpret_cast<T*>(words.at(index));  // NOLINT(performance-no-int-to-ptr)
  }
};

Error query(const Call& call);  // Needs a device, but not a working context.
Error use_context(const Call& call);
Error wait(const Call& call);
Error take_last_error(const Call& call);
Error peek_at_last_error(const Call& call);
Error reset(const Call& call);

Error allocate(const Call& call);
Error allocate_on_stream(const Call& call);
Error allocate_pitched(const Call& call);
Error allocate_pinned(const Call& call);
Error allocate_object(const Call& call);
Error release(const Call& call);
Error release_on_stream(const Call& call);
Error register_host(const Call& call);
Error unregister_host(const Call& call);

Error copy(const Call& call);
Error copy_on_stream(const Call& call);
Error fill(const Call& call);

Error launch(const Call& call);
Error launch_configured(const Call& call);
Error add_kernel_node(const Call& call);
Error begin_capture(const Call& call);
Error end_capture(const Call& call);
Error find_kernel(const Call& call);
void name_kernel(Word stub, const char* name);

// For the libraries, whose work goes to the same context.

bool has_faulted();  // Whether a wait has shown an injected fault of a kernel.
void surface_fault();
// Injects a kernel's fault if one is planned here. True if the work is not to be done.
bool skips_kernel(const char* call);
// After work that was queued despite a failed allocation: sees whether it uses the null pointer.
void check_for_failed_pointer(const char* call);
bool is_pageable(Word address);

}  // namespace gpulab::interposer::cuda

// Defines the function `name`, which gives its arguments to `handler`. The handler's arguments
// after the Call are given here too.
#define WRAP_CALL(name, handler, ...)                                                             \
  extern "C" int name(double x, double y, Word w0, Word w1, Word w2, Word w3, Word w4, Word w5,   \
                      Word w6, Word w7, Word w8, Word w9, Word w10, Word w11, Word w12, Word w13, \
                      Word w14, Word w15, Word w16, Word w17, Word w18, Word w19, Word w20,       \
                      Word w21, Word w22, Word w23) {                                             \
    static void* const function = gpulab::real<void>(#name);                                      \
    return handler({                                                                              \
      #name, function, {w0,  w1,  w2,  w3,  w4,  w5,  w6,  w7,  w8,  w9,  w10, w11,               \
                        w12, w13, w14, w15, w16, w17, w18, w19, w20, w21, w22, w23},              \
      {                                                                                           \
        x, y                                                                                      \
      }                                                                                           \
    } __VA_OPT__(, ) __VA_ARGS__);                                                                \
  }
