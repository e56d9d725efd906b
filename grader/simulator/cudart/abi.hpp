// The parts of the CUDA runtime's binary interface that CUDA 12 and 13 share. No CUDA header is
// used, so one build of gpulab serves both, even if they are installed later.
#pragma once

#include <array>
#include <cstddef>

#include "protocol/defect.hpp"

namespace gpulab::cudart {

// NOLINTNEXTLINE(performance-enum-size): it is returned as a cudaError_t.
enum class Error : int {
  success = 0,
  invalid_value = 1,
  memory_allocation = 2,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_channel_descriptor = 20,
  invalid_direction = 21,
  invalid_filter_setting = 26,
  invalid_norm_setting = 27,
  devices_unavailable = 46,
  missing_configuration = 52,
  invalid_device_function = 98,
  no_device = 100,
  invalid_device = 101,
  invalid_handle = 400,
  illegal_state = 401,
  not_ready = 600,
  illegal_address = 700,
  assertion = 710,
  already_registered = 712,
  not_registered = 713,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_merge = 902,
  capture_unmatched = 903,
  capture_unjoined = 904,
  capture_isolation = 905,
  capture_implicit = 906,
  captured_event = 907,
  graph_update_failure = 910,
};

using Dim = protocol::Dim;
using Handle = std::uintptr_t;  // Of a stream or an event.

constexpr Handle legacy_handle = 1;
constexpr Handle per_thread_handle = 2;

struct Extent {
  std::size_t width;
  std::size_t height;
  std::size_t depth;
};

struct PitchedPointer {
  void* pointer;
  std::size_t pitch;
  std::size_t width;
  std::size_t height;
};

struct ChannelDescription {
  std::array<int, 4> bits;
  int kind;
};

// Stores a result where the caller has asked for it.
template <typename T>
Error give(T* place, const std::type_identity_t<T>& value) {
  if (place == nullptr) return Error::invalid_value;
  *place = value;
  return Error::success;
}

// Whether stream 0 means the calling thread's own stream, in the call that the thread is making.
inline thread_local bool has_per_thread_default = false;

template <auto Function>
struct WithPerThreadDefault;

template <typename... Arguments, Error (*Function)(Arguments...)>
struct WithPerThreadDefault<Function> {
  static Error call(Arguments... arguments) {
    has_per_thread_default = true;
    const Error error = Function(arguments...);
    has_per_thread_default = false;
    return error;
  }
};

}  // namespace gpulab::cudart

#define EXPORT extern "C" [[gnu::visibility("default")]]

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): these declare names.

// The same function under a second name.
#define EXPORT_AS(name, other) EXPORT decltype(name) other __attribute__((alias(#name)));

// An instance of a template under a C name. An alias would need its mangled name.
#define EXPORT_INSTANCE(name, ...)                                           \
  extern "C" decltype(__VA_ARGS__)* resolve_##name() { return __VA_ARGS__; } \
  EXPORT decltype(__VA_ARGS__) name __attribute__((ifunc("resolve_" #name)));

// With per-thread default streams, the headers add one of two suffixes to a name.
#define EXPORT_PTDS(name) EXPORT_INSTANCE(name##_ptds, WithPerThreadDefault<name>::call)
#define EXPORT_PTSZ(name) EXPORT_INSTANCE(name##_ptsz, WithPerThreadDefault<name>::call)

// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)
