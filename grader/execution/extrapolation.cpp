#include "execution/extrapolation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/text.hpp"

namespace gpulab::execution {
namespace {

using Count = std::uint64_t;
using protocol::KernelProfile;
using protocol::Path;
using protocol::Profile;

// 0 for anything but a whole number.
Count whole_number(const std::string& text) {
  Count number = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? number : 0;
}

void multiply(Count& count, double factor) {
  constexpr double largest = 1e19;
  count = static_cast<Count>(std::min(std::round(static_cast<double>(count) * factor), largest));
}

double ratio_of(Count half, Count full, double if_none_at_half) {
  return half == 0 ? if_none_at_half
                   : std::max(static_cast<double>(full) / static_cast<double>(half), 1.0);
}

// Each function takes the ratio of a count to the same count at half the size, and returns how many
// times larger the count is on the GPU. All are continuous, so that a small change to a program
// makes a small change to its estimate.
class GrowthCurve {
 public:
  explicit GrowthCurve(const Enlargement& enlargement)
      : scale_(enlargement.scale),
        growth_(std::min(enlargement.growth, scale_)),
        doublings_(enlargement.half ? enlargement.doublings : std::log2(std::max(scale_, 2.0))) {}

  // The ratios of a count that grows just as the work does, or as the data does.
  [[nodiscard]] double work_ratio() const { return std::pow(scale_, 1 / doublings_); }
  [[nodiscard]] double data_ratio() const { return std::pow(growth_, 1 / doublings_); }

  // Every doubling has the same effect. What grows faster than the lab's work is taken to do so by
  // a logarithm, as the levels of a sorting network do.
  [[nodiscard]] double of_size(double ratio) const {
    return ratio <= work_ratio() ? std::pow(ratio, doublings_)
                                 : scale_ * (1 + (doublings_ * (1 - (work_ratio() / ratio))));
  }

  // Work that grows more slowly than the data has a fixed part, and a part that grows with the
  // data.
  [[nodiscard]] double of_work(double ratio) const {
    if (ratio >= data_ratio()) return of_size(ratio);
    const double growing_share = (1 - (1 / ratio)) / (1 - (1 / data_ratio()));
    return 1 + (growing_share * (growth_ - 1));
  }

  // For launches, copies and the like. From 2 to 3 is more likely to be one more level of a tree
  // than a trend, so small counts are trusted only as far as the manifest has repeats of the work.
  [[nodiscard]] double of_calls(double ratio, Count count) const {
    constexpr double damping = 8;
    const double full = std::max(static_cast<double>(count), 1.0);
    const double damped = of_size((full + damping) / ((full / ratio) + damping));
    return std::max((((full + damping) * damped) - damping) / full,
                    std::min(of_size(ratio), scale_ / growth_));
  }

 private:
  double scale_;
  double growth_;
  double doublings_;
};

void enlarge_kernel(KernelProfile& kernel, const KernelProfile& half, const GrowthCurve& growth) {
  protocol::ResourceDemand& demand = kernel.demand;
  const double work_ratio = growth.work_ratio();
  const double launch_ratio =
      ratio_of(half.launches, kernel.launches, work_ratio / growth.data_ratio());
  const double launches = growth.of_calls(launch_ratio, kernel.launches);
  const double blocks = growth.of_size(ratio_of(half.blocks, kernel.blocks, work_ratio));
  multiply(kernel.launches, launches);
  multiply(kernel.blocks, blocks);
  multiply(kernel.threads, blocks);

  const double slowest_ratio =
      ratio_of(half.demand.slowest_warp.ticks, demand.slowest_warp.ticks, launch_ratio);
  const double slowest = launches * growth.of_size(std::max(slowest_ratio / launch_ratio, 1.0));

  // A cache's misses can leap between two sizes, but cannot go on outgrowing the instructions.
  const double steepest = std::max(
      ratio_of(half.demand.all_warps.ticks, demand.all_warps.ticks, work_ratio), work_ratio);
  const auto enlarge = [&](Count& count, Count at_half) {
    multiply(count, growth.of_work(std::min(ratio_of(at_half, count, work_ratio), steepest)));
  };
  for (const auto part : {&Path::ticks, &Path::hits, &Path::misses, &Path::passes}) {
    enlarge(demand.all_warps.*part, half.demand.all_warps.*part);
    multiply(demand.slowest_warp.*part, slowest);
  }
  using Demand = protocol::ResourceDemand;
  for (const auto part :
       {&Demand::double_instructions, &Demand::special_instructions, &Demand::cache_sectors,
        &Demand::touched_sectors, &Demand::written_sectors, &Demand::atomics})
    enlarge(demand.*part, half.demand.*part);
  enlarge(kernel.counts.global_requests, half.counts.global_requests);

  // Where each part of a grid has a busy address of its own, the parts that a GPU runs one after
  // another add up.
  constexpr double blocks_at_once = 1024;
  const double blocks_in_a_launch =
      static_cast<double>(kernel.blocks) / std::max(static_cast<double>(kernel.launches), 1.0);
  const double in_turn = std::min(blocks, launches * blocks_in_a_launch / blocks_at_once);
  const double busiest_ratio =
      ratio_of(half.demand.busiest_atomics, demand.busiest_atomics, work_ratio);
  multiply(demand.busiest_atomics,
           std::max(growth.of_work(std::min(busiest_ratio, steepest)), in_turn));
  multiply(demand.managed_bytes, growth.of_work(growth.data_ratio()));
}

// There are either more allocations, or larger ones.
void enlarge_allocations(Profile& profile, const Profile& half, const GrowthCurve& growth) {
  const double more =
      growth.of_calls(ratio_of(half.allocations, profile.allocations, 1), profile.allocations);
  multiply(profile.allocations, more);
  std::vector<Count>& by_bits = profile.allocations_by_bits;
  for (Count& count : by_bits) multiply(count, more);
  const double larger = std::max(growth.of_size(growth.data_ratio()) / more, 1.0);
  by_bits.insert(by_bits.begin(), static_cast<std::size_t>(std::lround(std::log2(larger))), 0);
}

}  // namespace

Enlargement enlargement_of(const course::TimedCase& simulated, const course::Shape* real) {
  Enlargement enlargement{simulated.scale, simulated.growth};
  if (real == nullptr || simulated.scale == 1) return enlargement;
  std::string half;
  double doublings = 0;
  int halved = 0;
  for (const auto& [name, value] : simulated.timed.shape.values()) {
    const Count small = whole_number(value);
    const Count large = whole_number(value_in(real->values(), name));
    const bool grows = small > 1 && large > small;
    half += fmt::format(" {}={}", name, grows ? std::to_string(small / 2) : value);
    if (!grows) continue;
    doublings += std::log2(static_cast<double>(large) / static_cast<double>(small));
    ++halved;
  }
  if (halved == 0) return enlargement;
  enlargement.half = course::Shape(half);
  enlargement.doublings = doublings / halved;
  return enlargement;
}

Profile extrapolate(Profile counted, const std::optional<Profile>& at_half,
                    const Enlargement& enlargement) {
  if (enlargement.scale == 1) return counted;
  const GrowthCurve growth(enlargement);
  const Profile half = at_half.value_or(Profile{});
  for (KernelProfile& kernel : counted.kernels) {
    const auto same = std::ranges::find(half.kernels, kernel.name, &KernelProfile::name);
    enlarge_kernel(kernel, same != half.kernels.end() ? *same : KernelProfile{}, growth);
  }
  enlarge_allocations(counted, half, growth);
  for (const auto calls : {&Profile::copies, &Profile::waits})
    multiply(counted.*calls,
             growth.of_calls(ratio_of(half.*calls, counted.*calls, 1), counted.*calls));
  for (const auto bytes :
       {&Profile::bytes_to_device, &Profile::bytes_to_host, &Profile::bytes_within_device})
    multiply(counted.*bytes,
             growth.of_work(ratio_of(half.*bytes, counted.*bytes, growth.data_ratio())));

  // This one is measured, not counted. An interruption can lengthen one run, but hardly both, so
  // the time is believed only as far as the shorter run bears it out.
  Count& host = counted.host_nanoseconds;
  if (at_half) {
    Count borne_out = half.host_nanoseconds;
    multiply(borne_out, 2 * growth.work_ratio());
    host = std::min(host, borne_out);
  }
  multiply(host, growth.of_work(std::min(ratio_of(half.host_nanoseconds, host, growth.data_ratio()),
                                         growth.work_ratio())));
  return counted;
}

}  // namespace gpulab::execution
