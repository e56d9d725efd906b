#include "grading/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/parallel.hpp"
#include "trial/estimate.hpp"

namespace gpulab::grading {
namespace {

using Programs = std::vector<trial::Program>;

struct Step {
  const course::Case* timed;
  std::size_t size_bytes;
  std::size_t row;
};

void estimate_times(const trial::Rig& rig, const Programs& programs, const course::Case& timed,
                    SweptSize& size) {
  rig.workshop().progress("Counting on " + size.shape);
  for (const trial::Program& program : programs) {
    const trial::Attempt attempt =
        trial::count_second_call(rig, program, timed, trial::public_seed);
    if (!attempt.passed()) {
      size.times.clear();
      return;
    }
    const trial::Forecast forecast =
        trial::forecast(rig.backend().simulated, attempt.record.profile(), 1, 1);
    size.times.push_back(
        {.seconds = forecast.seconds, .kernel_seconds = forecast.device.kernel_seconds});
  }
}

void measure_calls(const trial::Rig& rig, const Programs& programs, const std::vector<Step>& steps,
                   std::vector<SweptSize>& sizes) {
  const auto lock = rig.workshop().lock_machine(sandbox::Use::alone);
  trial::Relay relay(rig, lock, programs, protocol::Watch::nothing);
  for (const Step& step : steps) {
    const trial::Series series =
        relay.time(*step.timed, {.least_rounds = 9, .most_rounds = 9, .most_seconds = 1});
    if (series.failure) continue;
    for (const std::vector<double>& seconds : series.seconds) {
      sizes[step.row].times.push_back({.seconds = trial::estimate_median(seconds).median});
    }
  }
}

void measure_kernels(const trial::Rig& rig, const Programs& programs,
                     const std::vector<Step>& steps, std::vector<SweptSize>& sizes) {
  const auto lock = rig.workshop().lock_machine(sandbox::Use::alone);
  trial::Relay relay(rig, lock, programs, protocol::Watch::device_time);
  for (const Step& step : steps) {
    std::vector<SweptSize::Time>& times = sizes[step.row].times;
    if (times.empty()) continue;
    const trial::DeviceTimes device_times = relay.time_device(*step.timed, 5).times;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (const auto& device = device_times[i]) times[i].kernel_seconds = device->kernel_seconds;
    }
  }
}

}  // namespace

const SweptSize::Time* SweptSize::find(std::string_view name) const {
  const auto found = std::ranges::find(times, name, &Time::name);
  return found != times.end() ? &*found : nullptr;
}

Field field_of_references(const trial::Rig& rig, const std::vector<std::string>& names) {
  Field field;
  for (trial::Program& program : rig.references(names))
    field.push_back({names[field.size()], std::move(program)});
  return field;
}

std::vector<SweptSize> time_cases(const trial::Rig& rig, const Field& field,
                                  const std::vector<course::SweptCase>& cases) {
  const course::DeviceKind kind = rig.platform().device().kind;
  Programs programs(field.size());
  std::ranges::transform(field, programs.begin(), &Entrant::program);
  std::vector<SweptSize> sizes;
  std::vector<Step> steps;
  for (const auto& [timed, device, label] : cases) {
    const auto problem = rig.problems().make(timed, trial::public_seed);
    steps.push_back({&timed, problem->total_bytes(), sizes.size()});
    sizes.push_back({timed.shape.text(), label, problem->work});
  }
  if (sizes.empty()) return sizes;

  std::ranges::stable_sort(steps, std::greater{}, &Step::size_bytes);
  if (kind == course::DeviceKind::simulator) {
    for (const Step& step : steps) estimate_times(rig, programs, *step.timed, sizes[step.row]);
  } else {
    measure_calls(rig, programs, steps, sizes);
  }
  if (kind == course::DeviceKind::gpu && rig.backend().offloads) {
    measure_kernels(rig, programs, steps, sizes);
  }
  for (SweptSize& size : sizes) {
    for (std::size_t i = 0; i < size.times.size(); ++i) size.times[i].name = field[i].name;
  }
  return sizes;
}

std::vector<SweptSize> sweep(const trial::Rig& rig, const Field& field) {
  std::vector<course::SweptCase> cases = rig.assignment().swept_cases;
  std::erase_if(cases, [&](const course::SweptCase& one) {
    return one.device != rig.platform().device().kind;
  });
  return time_cases(rig, field, cases);
}

void add_one_core(trial::Rigs& rigs, std::vector<SweptSize>& sizes) {
  const auto& source = rigs.assignment().one_core;
  if (!source || sizes.empty()) return;
  const trial::Rig& rig = rigs.of(rigs.course().backend("openmp"), course::DeviceKind::cpu);
  const trial::Program program =
      rig.build_own({{source->filename(), read_file(*source)}}, "the serial solution");
  std::vector<course::SweptCase> cases;
  cases.reserve(sizes.size());
  for (const SweptSize& size : sizes) {
    cases.push_back({{.shape = course::Shape(size.shape), .size = course::SizeClass::large}});
  }
  const std::vector<SweptSize> serial = time_cases(rig, {{one_core_name, program}}, cases);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!sizes[i].times.empty() && !serial[i].times.empty())
      sizes[i].times.push_back(serial[i].times[0]);
  }
}

std::vector<SweptSize> time_scaling(const trial::Rig& rig, const Field& field) {
  const std::vector<course::Scaling>& all = rig.assignment().scalings;
  const auto scaling = std::ranges::find(all, rig.backend().name, &course::Scaling::backend);
  std::vector<SweptSize> rows;
  if (scaling == all.end() || rig.platform().device().kind != course::DeviceKind::cpu) return rows;
  for (const unsigned count : scaling->counts) {
    if (count > available_cores()) break;
    const course::SweptCase row{.timed = scaling->timed,
                                .label = fmt::format("{}={}", scaling->unit, count)};
    rows.push_back(time_cases(rig.with_cores(count), field, {row}).front());
  }
  return rows;
}

plugin::Work timed_work(const trial::Rig& rig) {
  const course::Case* timed = rig.assignment().timed_case(
      rig.backend().name,
      rig.platform().is_simulated() ? course::DeviceKind::gpu : rig.platform().device().kind);
  return timed != nullptr ? rig.problems().make(*timed, trial::public_seed)->work : plugin::Work{};
}

}  // namespace gpulab::grading
