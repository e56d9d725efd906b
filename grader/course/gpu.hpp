// The GPU whose times the simulator estimates, as a course's gpu.xml describes it.
#pragma once

#include <array>

#include "course/xml.hpp"

namespace gpulab::course {

constexpr const char* gpu_file = "gpu.xml";

// Rates are those of the whole GPU. See docs/formats.md.
struct GpuProfile {
  std::string name;
  double peak_flops = 0;

  double multiprocessors = 0;
  double warps_to_fill_one = 0;
  double instructions_per_second = 0;
  double requests_per_second = 0;
  double memory_bytes_per_second = 0;
  double colliding_atomics_per_second = 0;
  double bus_bytes_per_second = 0;
  double launch_seconds = 0;
  double copy_seconds = 0;
  double allocation_seconds = 0;
  double call_seconds = 0;

  double doubles_per_second = 0;
  double global_requests_per_second = 0;
  double blocks_per_second = 0;
  double atomics_per_second = 0;
  double cache_bytes = 0;
  double cache_bytes_per_second = 0;
  double managed_bytes_per_second = 0;
  double hit_seconds = 0;
  double miss_seconds = 0;
  double kernel_seconds = 0;
  double small_allocation_seconds = 0;
  double wait_seconds = 0;
};

struct GpuFigure {
  const char* name = nullptr;
  double GpuProfile::* value = nullptr;
  Range range{};
  bool is_required = true;
};

constexpr Range rate_range{1e3, 1e18};
constexpr Range delay_range{1e-9, 1};

// Those that calibration fits.
inline constexpr std::array gpu_figures{
    GpuFigure{"multiprocessors", &GpuProfile::multiprocessors, {1, 10000}},
    GpuFigure{"warps-to-fill-one", &GpuProfile::warps_to_fill_one, {1, 64}},
    GpuFigure{"instructions-per-second", &GpuProfile::instructions_per_second, rate_range},
    GpuFigure{"requests-per-second", &GpuProfile::requests_per_second, rate_range},
    GpuFigure{"memory-bytes-per-second", &GpuProfile::memory_bytes_per_second, rate_range},
    GpuFigure{"colliding-atomics-per-second", &GpuProfile::colliding_atomics_per_second,
              rate_range},
    GpuFigure{"bus-bytes-per-second", &GpuProfile::bus_bytes_per_second, rate_range},
    GpuFigure{"launch-seconds", &GpuProfile::launch_seconds, delay_range},
    GpuFigure{"copy-seconds", &GpuProfile::copy_seconds, delay_range},
    GpuFigure{"allocation-seconds", &GpuProfile::allocation_seconds, delay_range},
    GpuFigure{"call-seconds", &GpuProfile::call_seconds, delay_range},
    GpuFigure{"doubles-per-second", &GpuProfile::doubles_per_second, rate_range, false},
    GpuFigure{"global-requests-per-second", &GpuProfile::global_requests_per_second, rate_range,
              false},
    GpuFigure{"blocks-per-second", &GpuProfile::blocks_per_second, rate_range, false},
    GpuFigure{"atomics-per-second", &GpuProfile::atomics_per_second, rate_range, false},
    GpuFigure{"cache-bytes", &GpuProfile::cache_bytes, rate_range, false},
    GpuFigure{"cache-bytes-per-second", &GpuProfile::cache_bytes_per_second, rate_range, false},
    GpuFigure{"managed-bytes-per-second", &GpuProfile::managed_bytes_per_second, rate_range, false},
    GpuFigure{"hit-seconds", &GpuProfile::hit_seconds, delay_range, false},
    GpuFigure{"miss-seconds", &GpuProfile::miss_seconds, delay_range, false},
    GpuFigure{"kernel-seconds", &GpuProfile::kernel_seconds, delay_range, false},
    GpuFigure{"small-allocation-seconds", &GpuProfile::small_allocation_seconds, delay_range,
              false},
    GpuFigure{"wait-seconds", &GpuProfile::wait_seconds, delay_range, false},
};

// An optional figure that the file leaves out is taken from `usual`.
GpuProfile load_gpu(const fs::path& file, const std::optional<GpuProfile>& usual = {});
std::string to_xml(const GpuProfile& gpu);

}  // namespace gpulab::course
