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

namespace gpulab::interposer::cuda {

using Error = int;
using Word = std::uintptr_t;

// A call on its way to the real runtime. On x86-64 and Arm64 every wrapped function's arguments fit
// in eight integer words (a dim3 takes two), and passing more words than it takes is harmless.
struct Call {
  using Function = Error(Word, Word, Word, Word, Word, Word, Word, Word);

  const char* name;
  Function* function;
  std::array<Word, 8> words;

  [[nodiscard]] Error pass_on() const {
    return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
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
Error release(const Call& call);
Error release_on_stream(const Call& call);
Error register_host(const Call& call);
Error unregister_host(const Call& call);

Error copy(const Call& call);
Error copy_on_stream(const Call& call);
Error fill(const Call& call);

Error launch(const Call& call);
Error launch_configured(const Call& call);
Error find_kernel(const Call& call);
void name_kernel(Word stub, const char* name);

}  // namespace gpulab::interposer::cuda
