#include "grading/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/counting.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using Programs = std::vector<execution::Program>;

struct StepOutcome {
  const course::Case* timed;
  std::size_t size_bytes;
  std::size_t row;
};

void estimate_times(const execution::LabBuilder& builder, const Programs& programs,
                    const course::Case& timed, SweptSize& size) {
  builder.host().progress("Counting on " + size.shape);
  for (const execution::Program& program : programs) {
    const execution::CaseRun attempt =
        execution::count_second_call(builder, program, timed, execution::public_seed);
    if (!attempt.passed()) {
      size.times.clear();
      return;
    }
    const execution::TimeEstimate estimate_time =
        execution::estimate_time(builder.backend().simulated, attempt.log.profile(), 1, 1);
    size.times.push_back(
        {.seconds = estimate_time.seconds, .kernel_seconds = estimate_time.device.kernel_seconds});
  }
}

void measure_calls(const execution::LabBuilder& builder, const Programs& programs,
                   const std::vector<StepOutcome>& steps, std::vector<SweptSize>& sizes) {
  const auto lock = builder.host().lock_machine(sandbox::Use::alone);
  execution::InterleavedTimer timer(builder, lock, programs, protocol::Watch::nothing);
  for (const StepOutcome& step : steps) {
    const execution::Series series =
        timer.time(*step.timed, {.least_rounds = 9, .most_rounds = 9, .most_seconds = 1});
    if (series.failure) continue;
    for (const std::vector<double>& seconds : series.seconds) {
      sizes[step.row].times.push_back({.seconds = execution::median_interval(seconds).median});
    }
  }
}

void measure_kernels(const execution::LabBuilder& builder, const Programs& programs,
                     const std::vector<StepOutcome>& steps, std::vector<SweptSize>& sizes) {
  const auto lock = builder.host().lock_machine(sandbox::Use::alone);
  execution::InterleavedTimer timer(builder, lock, programs, protocol::Watch::device_time);
  for (const StepOutcome& step : steps) {
    std::vector<SweptSize::Time>& times = sizes[step.row].times;
    if (times.empty()) continue;
    const execution::DeviceTimes device_times = timer.time_device(*step.timed, 5).times;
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

NamedPrograms named_references(const execution::LabBuilder& builder,
                               const std::vector<std::string>& names) {
  NamedPrograms field;
  for (execution::Program& program : builder.references(names))
    field.push_back({names[field.size()], std::move(program)});
  return field;
}

std::vector<SweptSize> time_cases(const execution::LabBuilder& builder, const NamedPrograms& field,
                                  const std::vector<course::SweptCase>& cases) {
  const course::DeviceKind kind = builder.toolchain().device().kind;
  Programs programs(field.size());
  std::ranges::transform(field, programs.begin(), &NamedProgram::program);
  std::vector<SweptSize> sizes;
  std::vector<StepOutcome> steps;
  for (const auto& [timed, device, label] : cases) {
    const auto problem = builder.problems().make(timed, execution::public_seed);
    steps.push_back({&timed, problem->total_bytes(), sizes.size()});
    sizes.push_back({timed.shape.text(), label, problem->work});
  }
  if (sizes.empty()) return sizes;

  std::ranges::stable_sort(steps, std::greater{}, &StepOutcome::size_bytes);
  if (kind == course::DeviceKind::simulator) {
    for (const StepOutcome& step : steps)
      estimate_times(builder, programs, *step.timed, sizes[step.row]);
  } else {
    measure_calls(builder, programs, steps, sizes);
  }
  if (kind == course::DeviceKind::gpu && builder.backend().offloads) {
    measure_kernels(builder, programs, steps, sizes);
  }
  for (SweptSize& size : sizes) {
    for (std::size_t i = 0; i < size.times.size(); ++i) size.times[i].name = field[i].name;
  }
  return sizes;
}

std::vector<SweptSize> sweep(const execution::LabBuilder& builder, const NamedPrograms& field) {
  std::vector<course::SweptCase> cases = builder.assignment().swept_cases;
  std::erase_if(cases, [&](const course::SweptCase& one) {
    return one.device != builder.toolchain().device().kind;
  });
  return time_cases(builder, field, cases);
}

void add_one_core(execution::LabBuilders& builders, std::vector<SweptSize>& sizes) {
  const auto& source = builders.assignment().one_core;
  if (!source || sizes.empty()) return;
  const execution::LabBuilder& builder =
      builders.for_backend(builders.course().backend("openmp"), course::DeviceKind::cpu);
  const execution::Program program =
      builder.build_course_code({{source->filename(), read_file(*source)}}, "the serial solution");
  std::vector<course::SweptCase> cases;
  cases.reserve(sizes.size());
  for (const SweptSize& size : sizes) {
    cases.push_back({{.shape = course::Shape(size.shape), .size = course::SizeClass::large}});
  }
  const std::vector<SweptSize> serial = time_cases(builder, {{one_core_name, program}}, cases);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!sizes[i].times.empty() && !serial[i].times.empty())
      sizes[i].times.push_back(serial[i].times[0]);
  }
}

std::vector<SweptSize> time_scaling(const execution::LabBuilder& builder,
                                    const NamedPrograms& field) {
  const std::vector<course::Scaling>& all = builder.assignment().scalings;
  const auto scaling = std::ranges::find(all, builder.backend().name, &course::Scaling::backend);
  std::vector<SweptSize> rows;
  if (scaling == all.end() || builder.toolchain().device().kind != course::DeviceKind::cpu)
    return rows;
  for (const unsigned count : scaling->counts) {
    if (count > available_cores()) break;
    const course::SweptCase row{.timed = scaling->timed,
                                .label = fmt::format("{}={}", scaling->unit, count)};
    rows.push_back(time_cases(builder.with_cores(count), field, {row}).front());
  }
  return rows;
}

plugin::Work timed_work(const execution::LabBuilder& builder) {
  const course::Case* timed = builder.assignment().timed_case(
      builder.backend().name, builder.toolchain().is_simulated()
                                  ? course::DeviceKind::gpu
                                  : builder.toolchain().device().kind);
  return timed != nullptr ? builder.problems().make(*timed, execution::public_seed)->work
                          : plugin::Work{};
}

}  // namespace gpulab::grading
