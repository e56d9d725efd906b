#include "grading/sweep.hpp"

#include "trial/estimate.hpp"

namespace gpulab::grading {
namespace {

using Times = std::vector<SweptSize::Time>;

Times estimated_times(const trial::Rig& rig, const std::vector<trial::Program>& programs,
                      const course::Case& timed) {
  rig.workshop().progress("Counting on " + timed.shape.text());
  Times times;
  for (const trial::Program& program : programs) {
    const trial::Attempt attempt =
        trial::count_second_call(rig, program, timed, trial::public_seed);
    if (!attempt.passed()) return {};
    const trial::Forecast forecast = trial::forecast(attempt.record.profile(), 1, 1);
    times.push_back(
        {.seconds = forecast.seconds, .kernel_seconds = forecast.device.kernel_seconds});
  }
  return times;
}

Times measured_times(const trial::Rig& rig, const std::vector<trial::Program>& programs,
                     const course::Case& timed) {
  const trial::Series series = trial::time_programs(
      rig, programs, timed, {.least_rounds = 9, .most_rounds = 9, .most_seconds = 1});
  if (series.failure) return {};
  Times times;
  for (const std::vector<double>& seconds : series.seconds) {
    times.push_back({.seconds = trial::estimate_median(seconds).median});
  }
  if (rig.platform().device().kind != course::DeviceKind::gpu) return times;
  const auto device_times = trial::measure_device_times(rig, programs, timed, 5);
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (const auto& device = device_times[i]) times[i].kernel_seconds = device->kernel_seconds;
  }
  return times;
}

}  // namespace

std::vector<SweptSize> sweep(const trial::Rig& rig, const std::vector<trial::Program>& programs,
                             const std::vector<std::string>& names) {
  std::vector<SweptSize> sizes;
  for (const auto& [timed, device, label] : rig.assignment().swept_cases) {
    if (device != rig.platform().device().kind) continue;
    Times times =
        (rig.platform().is_simulated() ? estimated_times : measured_times)(rig, programs, timed);
    for (std::size_t i = 0; i < times.size(); ++i) times[i].name = names[i];
    sizes.push_back({timed.shape.text(), label,
                     rig.problems().make(timed, trial::public_seed)->work, std::move(times)});
  }
  return sizes;
}

plugin::Work timed_work(const trial::Rig& rig) {
  const course::Case* timed = rig.assignment().timed_case(
      rig.backend().name,
      rig.platform().is_simulated() ? course::DeviceKind::gpu : rig.platform().device().kind);
  return timed != nullptr ? rig.problems().make(*timed, trial::public_seed)->work : plugin::Work{};
}

}  // namespace gpulab::grading
