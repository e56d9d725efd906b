// Shows an OpenMP target program a device even where it runs on the host, so that one which demands
// a GPU can be graded, and checked, there too. The stand-in is device 0, and the host is then 1.
#include <omp.h>

#include "regions.hpp"

using gpulab::offload::regions;

namespace {

// `device` is as the compiler passes it: -1 with no device clause, and -2 for a false `if` clause.
bool is_for_host(int device) {
  if (device == -1) device = omp_get_default_device();
  return device < 0 || device >= omp_get_num_devices();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

void GOMP_target_ext(int device, void (*region)(void*), std::size_t count, void** addresses,
                     std::size_t* sizes, unsigned short* kinds, unsigned flags, void** depend,
                     void** arguments) {
  static auto* const real = REAL(GOMP_target_ext);
  regions.run(is_for_host(device), [&] {
    real(device, region, count, addresses, sizes, kinds, flags, depend, arguments);
  });
}

#ifndef GPULAB_ON_GPU
int omp_get_num_devices() { return 1; }

int omp_get_initial_device() { return 1; }

int omp_is_initial_device() { return regions.is_one_running() ? 0 : 1; }

int omp_get_device_num() { return regions.is_one_running() ? 0 : 1; }

// To the runtime, which has no devices, both are number 0.
void* omp_target_alloc(std::size_t size_bytes, int /*device*/) {
  return REAL(omp_target_alloc)(size_bytes, 0);
}

void omp_target_free(void* memory, int /*device*/) { REAL(omp_target_free)(memory, 0); }

int omp_target_is_present(const void* memory, int /*device*/) {
  return REAL(omp_target_is_present)(memory, 0);
}

int omp_target_memcpy(void* to, const void* from, std::size_t size_bytes, std::size_t to_offset,
                      std::size_t from_offset, int /*to_device*/, int /*from_device*/) {
  return REAL(omp_target_memcpy)(to, from, size_bytes, to_offset, from_offset, 0, 0);
}

int omp_target_memcpy_rect(void* to, const void* from, std::size_t element_bytes, int dimensions,
                           const std::size_t* volume, const std::size_t* to_offsets,
                           const std::size_t* from_offsets, const std::size_t* to_sizes,
                           const std::size_t* from_sizes, int /*to_device*/, int /*from_device*/) {
  return REAL(omp_target_memcpy_rect)(to, from, element_bytes, dimensions, volume, to_offsets,
                                      from_offsets, to_sizes, from_sizes, 0, 0);
}

// GCC has these two from version 13 on.
int omp_target_memcpy_async(void* to, const void* from, std::size_t size_bytes,
                            std::size_t to_offset, std::size_t from_offset, int /*to_device*/,
                            int /*from_device*/, int waits, omp_depend_t* waits_for) {
  return REAL(omp_target_memcpy_async)(to, from, size_bytes, to_offset, from_offset, 0, 0, waits,
                                       waits_for);
}

int omp_target_memcpy_rect_async(void* to, const void* from, std::size_t element_bytes,
                                 int dimensions, const std::size_t* volume,
                                 const std::size_t* to_offsets, const std::size_t* from_offsets,
                                 const std::size_t* to_sizes, const std::size_t* from_sizes,
                                 int /*to_device*/, int /*from_device*/, int waits,
                                 omp_depend_t* waits_for) {
  return REAL(omp_target_memcpy_rect_async)(to, from, element_bytes, dimensions, volume, to_offsets,
                                            from_offsets, to_sizes, from_sizes, 0, 0, waits,
                                            waits_for);
}
#endif
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
