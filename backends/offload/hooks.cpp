// For OpenMP target and OpenACC: makes sure that a result which names a GPU was had on one, and
// lets the grader skip the offloaded regions, as it does kernels.
#include <dlfcn.h>

#include <array>
#include <cstdarg>
#include <cstdlib>
#include <iostream>

#include "driver/call.hpp"
#include "on_device.hpp"
#include "protocol/channel.hpp"
#include "protocol/trace.hpp"

namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the wrappers have no context.
bool skips_regions = false;

}  // namespace

void gpulab::driver::start_backend() {
  [[maybe_unused]] const bool on_device = regions_run_on_device();
#ifdef GPULAB_ON_GPU
  if (!on_device) {
    std::cerr << "Offloaded regions fall back to the host, though the GPU was asked for.\n";
    std::exit(1);
  }
#endif
  skips_regions = protocol::decode<protocol::Plan>(protocol::read_from(protocol::plan_descriptor))
                      .value_or(protocol::Plan{})
                      .skip_kernels;
}

// These stand in front of the functions of GCC's runtime that start a region.
// NOLINTBEGIN(readability-identifier-naming)
#ifdef _OPENACC
// Launch options follow, a word each, up to a 0. The runtime reads no further than that.
extern "C" void GOACC_parallel_keyed(int flags, void (*region)(void*), std::size_t count,
                                     void** addresses, std::size_t* sizes, unsigned short* kinds,
                                     ...) {
  static auto* const real =
      reinterpret_cast<decltype(GOACC_parallel_keyed)*>(::dlsym(RTLD_NEXT, __func__));
  if (skips_regions) return;
  std::array<std::uintptr_t, 16> words{};
  va_list rest;
  va_start(rest, kinds);
  for (std::uintptr_t& word : words) word = va_arg(rest, std::uintptr_t);
  va_end(rest);
  std::apply(
      [&](auto... options) { real(flags, region, count, addresses, sizes, kinds, options...); },
      words);
}
#else
extern "C" void GOMP_target_ext(int device, void (*region)(void*), std::size_t count,
                                void** addresses, std::size_t* sizes, unsigned short* kinds,
                                unsigned flags, void** depend, void** arguments) {
  static auto* const real =
      reinterpret_cast<decltype(GOMP_target_ext)*>(::dlsym(RTLD_NEXT, __func__));
  if (!skips_regions)
    real(device, region, count, addresses, sizes, kinds, flags, depend, arguments);
}
#endif
// NOLINTEND(readability-identifier-naming)
