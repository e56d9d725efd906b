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
};

struct GpuFigure {
  const char* name;
  double GpuProfile::* value;
  Range range;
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
};

GpuProfile load_gpu(const fs::path& file);
std::string to_xml(const GpuProfile& gpu);

}  // namespace gpulab::course
