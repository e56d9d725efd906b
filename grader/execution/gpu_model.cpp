#include "execution/gpu_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpulab::execution {
namespace {

// These figures are a data-centre GPU's. For another GPU, calibration compensates in the figures
// that it fits.
constexpr double sector_bytes = 32;
constexpr double slots_per_special = 8;
constexpr double most_resident_warps = 64;
constexpr double most_resident_blocks = 32;
constexpr double pooled_bytes = 1 << 20;
constexpr double shared_memory_bytes = 200 << 10;

double real(std::uint64_t count) { return static_cast<double>(count); }

// The parts of a GPU overlap, but not perfectly: two that are equally busy take 1.4 times as long
// as one.
double together(std::initializer_list<double> seconds) {
  return std::sqrt(std::inner_product(seconds.begin(), seconds.end(), seconds.begin(), 0.0));
}

// All the launches of one kernel.
class KernelModel {
 public:
  KernelModel(const course::GpuProfile& gpu, const protocol::KernelProfile& kernel)
      : gpu_(&gpu),
        kernel_(&kernel),
        demand_(&kernel.demand),
        launches_(std::max(real(kernel.launches), 1.0)),
        blocks_(std::max(real(kernel.blocks) / launches_, 1.0)),
        block_warps_(std::max(
            std::ceil(real(kernel.threads) / std::max(real(kernel.blocks), 1.0) / 32), 1.0)) {}

  [[nodiscard]] double seconds() const {
    return together(
        {in_multiprocessors(), in_waiting(), in_memory(), in_atomics(), in_starting_blocks()});
  }

 private:
  [[nodiscard]] double in_starting_blocks() const {
    return real(kernel_->blocks) / gpu_->blocks_per_second;
  }

  [[nodiscard]] double in_multiprocessors() const {
    const double issuing =
        std::max(real(demand_->all_warps.ticks) / protocol::Path::ticks_per_instruction,
                 slots_per_special * real(demand_->special_instructions)) /
        gpu_->instructions_per_second;
    const double fetching =
        (real(demand_->all_warps.passes) / gpu_->requests_per_second) +
        (real(kernel_->counts.global_requests) / gpu_->global_requests_per_second);
    return std::max(gpu_->multiprocessors / blocks_, 1.0) *
           together(
               {issuing, fetching, real(demand_->double_instructions) / gpu_->doubles_per_second});
  }

  [[nodiscard]] double alone(const protocol::Path& path) const {
    const double instruction =
        gpu_->multiprocessors * gpu_->warps_to_fill_one / gpu_->instructions_per_second;
    return (real(path.ticks) / protocol::Path::ticks_per_instruction * instruction) +
           (real(path.passes) * gpu_->multiprocessors / gpu_->requests_per_second) +
           (real(path.hits) * gpu_->hit_seconds) + (real(path.misses) * gpu_->miss_seconds);
  }

  [[nodiscard]] double resident_blocks() const {
    const double room =
        std::clamp(std::min(most_resident_warps / block_warps_,
                            shared_memory_bytes / std::max(real(demand_->block_shared_bytes), 1.0)),
                   1.0, most_resident_blocks);
    return std::min(blocks_, std::floor(room) * gpu_->multiprocessors);
  }

  // Only other warps can hide a warp's latency, and a launch lasts as long as its slowest warp.
  [[nodiscard]] double in_waiting() const {
    return std::max(alone(demand_->all_warps) / (block_warps_ * resident_blocks()),
                    alone(demand_->slowest_warp));
  }

  // The share of a launch's data that fits in the cache is assumed to be there from the previous
  // launch.
  [[nodiscard]] double in_memory() const {
    const double footprint = sector_bytes * real(demand_->touched_sectors) / launches_;
    const double outside = std::max(1 - (gpu_->cache_bytes / std::max(footprint, 1.0)), 0.0);
    return sector_bytes *
           together({real(demand_->cache_sectors) / gpu_->cache_bytes_per_second,
                     outside * real(demand_->touched_sectors + demand_->written_sectors) /
                         gpu_->memory_bytes_per_second});
  }

  [[nodiscard]] double in_atomics() const {
    return std::max(real(demand_->atomics) / gpu_->atomics_per_second,
                    real(demand_->busiest_atomics) / gpu_->colliding_atomics_per_second);
  }

  const course::GpuProfile* gpu_;
  const protocol::KernelProfile* kernel_;
  const protocol::ResourceDemand* demand_;
  double launches_;
  double blocks_;  // Of one launch.
  double block_warps_;
};

// The runtime keeps small buffers in a pool, and goes to the system only for large ones.
double allocation_seconds(const course::GpuProfile& gpu, const protocol::Profile& profile) {
  double seconds = 0;
  double size_bytes = 1;
  for (const std::uint64_t count : profile.allocations_by_bits) {
    seconds += real(count) *
               (size_bytes > pooled_bytes ? gpu.allocation_seconds : gpu.small_allocation_seconds);
    size_bytes *= 2;
  }
  return seconds;
}

// With several streams, the copies in each direction and the kernels go on at the same time.
double overlapped_seconds(const course::GpuProfile& gpu, const protocol::Profile& profile,
                          double kernel_seconds) {
  if (profile.copying_streams < 2) return 0;
  const double in = real(profile.bytes_to_device) / gpu.bus_bytes_per_second;
  const double out = real(profile.bytes_to_host) / gpu.bus_bytes_per_second;
  return in + out + kernel_seconds - together({in, out, kernel_seconds});
}

double managed_bytes_of(const protocol::Profile& profile) {
  double bytes = 0;
  for (const protocol::KernelProfile& kernel : profile.kernels)
    bytes += real(kernel.demand.managed_bytes);
  return bytes;
}

}  // namespace

TimeEstimate estimate_time(const course::GpuProfile& gpu, const protocol::Profile& profile) {
  double launches = 0;
  TimeEstimate made;
  for (const protocol::KernelProfile& kernel : profile.kernels) {
    launches += real(kernel.launches);
    made.device.kernel_seconds +=
        made.seconds_by_kernel.emplace_back(KernelModel(gpu, kernel).seconds());
  }
  // Managed memory comes to the device during the kernels, and goes back after them.
  const double migration = managed_bytes_of(profile) / gpu.managed_bytes_per_second;
  made.device.kernel_seconds += (launches * gpu.kernel_seconds) + migration;
  made.device.copy_seconds =
      (real(profile.bytes_to_device + profile.bytes_to_host) / gpu.bus_bytes_per_second) +
      (2 * real(profile.bytes_within_device) / gpu.memory_bytes_per_second);
  made.allocation_seconds = allocation_seconds(gpu, profile);
  made.copy_overhead_seconds = real(profile.copies) * gpu.copy_seconds;
  made.host_seconds = real(profile.host_nanoseconds) * 1e-9;
  const double in_launches = std::max(made.device.kernel_seconds, launches * gpu.launch_seconds) +
                             (real(profile.waits) * gpu.wait_seconds);
  made.launch_overhead_seconds =
      in_launches - made.device.kernel_seconds + (launches * gpu.kernel_seconds);
  // With its arrays on the device, a program is timed without being woken.
  made.seconds = (profile.arrays_on_device ? gpu.launch_seconds : gpu.call_seconds) +
                 made.allocation_seconds + made.copy_overhead_seconds + migration + in_launches +
                 made.device.copy_seconds + made.host_seconds -
                 overlapped_seconds(gpu, profile, made.device.kernel_seconds);
  return made;
}

std::vector<RoughPart> rough_parts_of(const protocol::Profile& profile,
                                      const TimeEstimate& estimate) {
  std::vector<RoughPart> parts;
  if (estimate.host_seconds > estimate.seconds / 4) parts.push_back(RoughPart::host_code);
  if (managed_bytes_of(profile) > 0) parts.push_back(RoughPart::managed_memory);
  if (profile.copying_streams > 1) parts.push_back(RoughPart::overlap);
  return parts;
}

}  // namespace gpulab::execution
