// Makes the program's large host allocations into sites, for back ends whose device is the host.
//
// operator new is not wrapped: it calls malloc, and throws std::bad_alloc by itself when that
// fails.
#include <malloc.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <ios>

#include "interposer/recorder.hpp"
#include "interposer/stack.hpp"

// glibc's allocator under its other names; looking them up with dlsym would itself allocate.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void __libc_free(void*);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace gpulab::interposer {
namespace {

// The C++ library is making the standard streams' buffers, which it never frees.
std::atomic<bool> in_stream_setup = false;

// The recorder, if allocations of this size are recorded. The recorder's own allocations are all
// smaller.
Recorder* recorder_for(std::size_t size_bytes) {
  Recorder* found = recorder_if_ready();
  const bool wanted = found != nullptr && found->plan().host_allocation_bytes != 0 &&
                      size_bytes >= found->plan().host_allocation_bytes;
  return wanted ? found : nullptr;
}

void forget(void* memory) {
  if (recorder_for(SIZE_MAX) == nullptr) return;
  if (Recorder* recorder = recorder_for(::malloc_usable_size(memory))) recorder->released(memory);
}

template <typename Allocate>
void* allocate(const char* call, std::size_t size_bytes, const void* caller, Allocate real_call) {
  Recorder* recorder = recorder_for(size_bytes);
  if (recorder == nullptr || in_stream_setup || !allocates_for_program(caller)) return real_call();
  if (recorder->fails(call, Fault::allocation)) {
    errno = ENOMEM;
    return nullptr;
  }
  void* memory = real_call();
  // OpenMP's workers never exit, so their thread_local buffers would look like leaks.
  if (::gettid() == ::getpid()) recorder->acquired(memory, size_bytes, call);
  return memory;
}

constexpr const char* call_name = "the allocation";

}  // namespace
}  // namespace gpulab::interposer

using gpulab::interposer::allocate;
using gpulab::interposer::call_name;

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" {

void* malloc(std::size_t size) noexcept {
  return allocate(call_name, size, __builtin_return_address(0),
                  [&] { return __libc_malloc(size); });
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  return allocate(call_name, count * size, __builtin_return_address(0),
                  [&] { return __libc_calloc(count, size); });
}

void* realloc(void* memory, std::size_t size) noexcept {
  return allocate(call_name, size, __builtin_return_address(0), [&] {
    gpulab::interposer::forget(memory);
    return __libc_realloc(memory, size);
  });
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate(call_name, size, __builtin_return_address(0),
                  [&] { return __libc_memalign(alignment, size); });
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocate(call_name, size, __builtin_return_address(0),
                  [&] { return __libc_memalign(alignment, size); });
}

int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void* memory = allocate(call_name, size, __builtin_return_address(0),
                          [&] { return __libc_memalign(alignment, size); });
  if (memory == nullptr) return ENOMEM;
  *result = memory;
  return 0;
}

void free(void* memory) noexcept {
  gpulab::interposer::forget(memory);
  __libc_free(memory);
}
}

bool std::ios_base::sync_with_stdio(bool sync) {
  gpulab::interposer::in_stream_setup = true;
  const bool before = gpulab::real<bool(bool)>("_ZNSt8ios_base15sync_with_stdioEb")(sync);
  gpulab::interposer::in_stream_setup = false;
  return before;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
