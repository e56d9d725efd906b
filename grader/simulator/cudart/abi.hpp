// The parts of the CUDA runtime's binary interface that CUDA 12 and 13 share. No CUDA header is
// used, so one build of gpulab serves both, even if they are installed later.
#pragma once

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
  invalid_direction = 21,
  devices_unavailable = 46,
  missing_configuration = 52,
  invalid_device_function = 98,
  no_device = 100,
  invalid_device = 101,
  invalid_handle = 400,
  illegal_address = 700,
  assertion = 710,
  already_registered = 712,
  not_registered = 713,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
};

using Dim = protocol::Dim;
using Handle = std::uintptr_t;  // Of a stream or an event.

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

// Stores a result where the caller has asked for it.
template <typename T>
Error give(T* place, const std::type_identity_t<T>& value) {
  if (place == nullptr) return Error::invalid_value;
  *place = value;
  return Error::success;
}

}  // namespace gpulab::cudart

#define EXPORT extern "C" [[gnu::visibility("default")]]

// The same function under a second name. With per-thread default streams the headers add a suffix.
// NOLINTNEXTLINE(bugprone-macro-parentheses,readability-identifier-naming): it declares a name.
#define EXPORT_AS(name, other) EXPORT decltype(name) other __attribute__((alias(#name)));
#define EXPORT_PTDS(name) EXPORT_AS(name, name##_ptds)
#define EXPORT_PTSZ(name) EXPORT_AS(name, name##_ptsz)
