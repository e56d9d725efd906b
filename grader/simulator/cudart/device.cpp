// The one device: choosing it, what it says of itself, its limits, and the last error.
#include <algorithm>
#include <cstring>

#include "simulator/cudart/runtime.hpp"
#include "simulator/machine/device_size.hpp"

namespace gpulab::cudart {
namespace {

constexpr std::string_view device_name = "gpulab simulator";

// Values of cudaDeviceAttr that are computed, and one of our own.
constexpr int multiprocessors_attribute = 16;
constexpr int major_attribute = 75;
constexpr int minor_attribute = 76;
constexpr int last_attribute = 147;
constexpr int memory_attribute = 1000;

// The newest architecture that the program was compiled for, so that the program accepts the
// device.
unsigned architecture(Runtime& state) {
  unsigned newest = 75;
  for (Binary& binary : state.binaries) {
    for (const ptx::Module& module : binary.image().modules) {
      newest = std::max(newest, module.architecture);
    }
  }
  return newest;
}

// What is not listed is 0, as for the features that the simulator lacks.
U64 attribute_value(Runtime& state, int attribute) {
  static const std::map<int, U64> values{
      {1, 1024},  // Threads in a block, and a block's and a grid's largest sides.
      {2, 1024},
      {3, 1024},
      {4, 64},
      {5, INT32_MAX},
      {6, 65535},
      {7, 65535},
      {8, usual_shared_bytes},
      {9, 65536},  // Constant memory.
      {10, machine::warp_size},
      {11, INT32_MAX},  // The largest pitch.
      {12, 65536},      // Registers, of a block and of a multiprocessor.
      {82, 65536},
      {13, 1500000},  // Clocks, in kHz, and the memory's bus.
      {36, 5000000},
      {37, 256},
      {14, 512},  // Alignments.
      {30, 512},
      {51, 32},
      {21,
       131072},  // The largest sides of textures and surfaces, in one, two and three dimensions.
      {22, 131072},
      {23, 65536},
      {24, 16384},
      {25, 16384},
      {26, 16384},
      {55, 32768},
      {56, 131072},
      {57, 65536},
      {58, 16384},
      {59, 16384},
      {60, 16384},
      {27, 32768},  // The same for layered textures, and for those in pitched or linear memory.
      {28, 32768},
      {29, 2048},
      {42, 32768},
      {43, 2048},
      {70, 131072},
      {71, 65000},
      {72, 2097120},
      {69, 1U << 28U},
      {38, 4U << 20U},  // The L2 cache.
      {39, threads_per_multiprocessor},
      {40, 2},  // Copy engines.
      {81, most_shared_bytes},
      {87, 32},  // Single over double precision speed.
      {97, most_shared_bytes},
      {106, machine::blocks_per_multiprocessor},
      {memory_attribute, device_memory_bytes}};
  // Overlap, mapped memory, concurrent kernels, unified addressing, priorities, L1 caches, managed
  // memory and its concurrent use, preemption, registered pointers, cooperative launch, pinning,
  // pools.
  constexpr std::array abilities{15, 19, 31, 41, 78, 79, 80, 83, 89, 90, 91, 95, 99, 115};
  if (attribute == multiprocessors_attribute) return machine::multiprocessors_in(state.settings());
  if (attribute == major_attribute) return architecture(state) / 10;
  if (attribute == minor_attribute) return architecture(state) % 10;
  const auto found = values.find(attribute);
  return found != values.end() ? found->second
                               : static_cast<U64>(std::ranges::count(abilities, attribute));
}

// cudaDeviceProp's members after its name and identifiers, each as the attribute that it repeats.
constexpr std::array members{memory_attribute,
                             8,
                             12,
                             10,
                             11,
                             1,
                             2,
                             3,
                             4,
                             5,
                             6,
                             7,
                             13,
                             9,
                             75,
                             76,
                             14,
                             51,
                             15,
                             16,
                             17,
                             18,
                             19,
                             20,
                             21,
                             77,
                             69,
                             22,
                             23,
                             73,
                             74,
                             70,
                             71,
                             72,
                             45,
                             46,
                             24,
                             25,
                             26,
                             47,
                             48,
                             49,
                             52,
                             42,
                             43,
                             27,
                             28,
                             29,
                             53,
                             54,
                             55,
                             56,
                             57,
                             58,
                             59,
                             60,
                             61,
                             62,
                             63,
                             64,
                             65,
                             66,
                             67,
                             68,
                             30,
                             31,
                             32,
                             33,
                             34,
                             50,
                             35,
                             40,
                             41,
                             36,
                             37,
                             38,
                             108,
                             39,
                             78,
                             79,
                             80,
                             81,
                             82,
                             83,
                             84,
                             85,
                             86,
                             87,
                             88,
                             89,
                             90,
                             91,
                             95,
                             96,
                             97,
                             100,
                             101,
                             106,
                             109,
                             111,
                             99,
                             112,
                             113,
                             114,
                             115};
constexpr std::array wide_members{memory_attribute, 8, 9, 11, 14, 30, 51, 81, 97, 111};
constexpr std::array members_dropped_in_13{13, 15, 17, 20, 36, 69, 87, 96};

Error on_device(int device, const std::function<Error(Runtime&)>& work) {
  return serve(Need::device,
               [&](Runtime& state) { return device == 0 ? work(state) : Error::invalid_device; });
}

Error describe_device(U8* properties, int device, bool is_cuda_12) {
  return on_device(device, [&](Runtime& state) {
    if (properties == nullptr) return Error::invalid_value;
    std::memset(properties, 0, is_cuda_12 ? 1032 : 1008);
    std::ranges::copy(device_name, properties);
    std::size_t offset = 256 + 16 + 8 + 4;
    for (const int member : members) {
      if (!is_cuda_12 && std::ranges::count(members_dropped_in_13, member) > 0) continue;
      const std::size_t size = std::ranges::count(wide_members, member) > 0 ? 8 : 4;
      const U64 value = attribute_value(state, member);
      offset = (offset + size - 1) / size * size;
      std::memcpy(properties + offset, &value, size);
      offset += size;
    }
    return Error::success;
  });
}

constexpr int heap_limit = 2;

}  // namespace

EXPORT Error cudaPeekAtLastError() { return has_device() ? last_error() : Error::no_device; }

EXPORT Error cudaGetLastError() {
  const Error error = cudaPeekAtLastError();
  last_error() = Error::success;
  return error;
}

EXPORT Error cudaDriverGetVersion(int* version) { return give(version, runtime_version()); }

EXPORT Error cudaGetDeviceCount(int* count) {
  return serve(Need::device, [&](Runtime&) { return give(count, 1); });
}

EXPORT Error cudaGetDevice(int* device) {
  return serve(Need::device, [&](Runtime&) { return give(device, 0); });
}
EXPORT_AS(cudaGetDevice, cudaChooseDevice)
EXPORT_AS(cudaGetDevice, cudaGetDeviceFlags)
EXPORT_AS(cudaGetDevice, cudaDeviceGetCacheConfig)

EXPORT Error cudaSetDevice(int device) {
  return on_device(device, [](Runtime&) { return Error::success; });
}
EXPORT_AS(cudaSetDevice, cudaInitDevice)

// These tune a real GPU, or a profiler.
EXPORT Error cudaSetDeviceFlags() {
  return serve(Need::device, [](Runtime&) { return Error::success; });
}
EXPORT_AS(cudaSetDeviceFlags, cudaDeviceSetCacheConfig)
EXPORT_AS(cudaSetDeviceFlags, cudaDeviceSetSharedMemConfig)
EXPORT_AS(cudaSetDeviceFlags, cudaCtxResetPersistingL2Cache)
EXPORT_AS(cudaSetDeviceFlags, cudaProfilerStart)
EXPORT_AS(cudaSetDeviceFlags, cudaProfilerStop)

EXPORT Error cudaGetDeviceProperties(U8* properties, int device) {
  return describe_device(properties, device, false);
}

EXPORT Error cudaGetDeviceProperties_v2(U8* properties, int device) {
  return describe_device(properties, device, true);
}

EXPORT Error cudaDeviceGetAttribute(int* value, int attribute, int device) {
  return on_device(device, [&](Runtime& state) {
    if (attribute < 1 || attribute > last_attribute) return Error::invalid_value;
    return give(value, static_cast<int>(attribute_value(state, attribute)));
  });
}

EXPORT Error cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return on_device(device | peer, [&](Runtime&) { return give(can, 0); });
}

EXPORT Error cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return serve([&](Runtime&) {
    give(least, 0);
    give(greatest, -5);
    return Error::success;
  });
}

// Only the heap's limit is enforced. The stack and the buffer for printf grow as needed.
EXPORT Error cudaDeviceSetLimit(int limit, std::size_t value) {
  return serve([&](Runtime& state) {
    (limit == heap_limit ? state.machine().heap().size_bytes : state.limits[limit]) = value;
    return Error::success;
  });
}

EXPORT Error cudaDeviceGetLimit(std::size_t* value, int limit) {
  return serve([&](Runtime& state) {
    return give(value,
                limit == heap_limit ? state.machine().heap().size_bytes : state.limits[limit]);
  });
}

EXPORT Error cudaDeviceReset() {
  return serve(Need::device, [](Runtime& state) {
    state.reset();
    return Error::success;
  });
}
EXPORT_AS(cudaDeviceReset, cudaThreadExit)

}  // namespace gpulab::cudart
