// Shows an OpenACC program the one device that it is graded on. That answers to any type and calls
// itself an NVIDIA GPU, so a program that demands one can be graded, and checked, on the host too.
#include <openacc.h>

#include <array>
#include <cstdarg>

#include "regions.hpp"

using gpulab::offload::regions;

namespace {

constexpr acc_device_t graded_on =
    gpulab::offload::built_for_gpu ? acc_device_nvidia : acc_device_host;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

// Launch options follow, a word each, up to a 0. The runtime reads no further than that.
void GOACC_parallel_keyed(int flags, void (*region)(void*), std::size_t count, void** addresses,
                          std::size_t* sizes, unsigned short* kinds, ...) {
  static auto* const real = REAL(GOACC_parallel_keyed);
  std::array<std::uintptr_t, 16> words{};
  va_list rest;
  va_start(rest, kinds);
  for (std::uintptr_t& word : words) word = va_arg(rest, std::uintptr_t);
  va_end(rest);
  const auto launch = [&](auto... options) {
    real(flags, region, count, addresses, sizes, kinds, options...);
  };
  // An `if` clause that is false clears the lowest bit.
  regions.run(flags % 2 == 0, [&] { std::apply(launch, words); });
}

int acc_get_num_devices(acc_device_t /*type*/) noexcept {
  return REAL(acc_get_num_devices)(graded_on);
}

acc_device_t acc_get_device_type() noexcept { return acc_device_nvidia; }

void acc_set_device_type(acc_device_t /*type*/) noexcept { REAL(acc_set_device_type)(graded_on); }

int acc_get_device_num(acc_device_t /*type*/) noexcept {
  return REAL(acc_get_device_num)(graded_on);
}

void acc_set_device_num(int number, acc_device_t /*type*/) noexcept {
  REAL(acc_set_device_num)(number, graded_on);
}

std::size_t acc_get_property(int number, acc_device_t /*type*/,
                             acc_device_property_t property) noexcept {
  return REAL(acc_get_property)(number, graded_on, property);
}

const char* acc_get_property_string(int number, acc_device_t /*type*/,
                                    acc_device_property_t property) noexcept {
  return REAL(acc_get_property_string)(number, graded_on, property);
}

// The real one ends the program if the device has been started, as a GPU has by now. Choosing a
// device starts it only if need be.
void acc_init(acc_device_t type) noexcept { acc_set_device_type(type); }

// The real one ends the program if the device has not been started.
void acc_shutdown(acc_device_t type) noexcept {
  acc_init(type);
  REAL(acc_shutdown)(graded_on);
}

#ifndef GPULAB_ON_GPU
int acc_on_device(int type) noexcept {
  return static_cast<int>(regions.is_one_running()
                              ? type == acc_device_nvidia || type == acc_device_not_host
                              : type == acc_device_host || type == acc_device_none);
}
#endif
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
