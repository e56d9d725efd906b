#include "stages/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/counting.hpp"
#include "stages/stages.hpp"
#include "support/affinity.hpp"

namespace gpulab::stages {
namespace {

using Programs = std::vector<execution::Program>;

struct Row {
  const course::Case* timed;
  std::size_t size_bytes;
  std::size_t index;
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
        execution::estimate_time(builder.backend().simulated, attempt.log.profile());
    size.times.push_back(
        {.seconds = estimate_time.seconds, .kernel_seconds = estimate_time.device.kernel_seconds});
  }
}

void measure_calls(const execution::LabBuilder& builder, const Programs& programs,
                   const std::vector<Row>& rows, std::vector<SweptSize>& sizes) {
  const execution::Turn turn = builder.host().wait_for_turn(sandbox::Use::alone);
  execution::InterleavedTimer timer(builder, turn, programs, protocol::Watch::nothing);
  for (const Row& row : rows) {
    const execution::Series series =
        timer.time(*row.timed, {.least_rounds = 9, .most_rounds = 9, .most_seconds = 1});
    if (series.failure) continue;
    for (const std::vector<double>& seconds : series.seconds) {
      sizes[row.index].times.push_back({.seconds = execution::median_interval(seconds).median});
    }
  }
}

void measure_kernels(const execution::LabBuilder& builder, const Programs& programs,
                     const std::vector<Row>& rows, std::vector<SweptSize>& sizes) {
  const execution::Turn turn = builder.host().wait_for_turn(sandbox::Use::alone);
  execution::InterleavedTimer timer(builder, turn, programs, protocol::Watch::device_time);
  for (const Row& row : rows) {
    std::vector<SweptSize::Time>& times = sizes[row.index].times;
    if (times.empty()) continue;
    const execution::DeviceTimes device_times = timer.time_device(*row.timed, 5).times;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (const auto& device = device_times[i]) times[i].kernel_seconds = device->kernel_seconds;
    }
  }
}

}  // namespace

NamedPrograms named_references(const execution::LabBuilder& builder,
                               const std::vector<std::string>& names) {
  NamedPrograms named;
  for (execution::Program& program : builder.references(names))
    named.push_back({names[named.size()], std::move(program)});
  return named;
}

std::vector<SweptSize> time_cases(const execution::LabBuilder& builder, const NamedPrograms& named,
                                  const std::vector<course::SweptCase>& cases) {
  const course::DeviceTraits traits = builder.device().traits();
  Programs programs(named.size());
  std::ranges::transform(named, programs.begin(), &NamedProgram::program);
  std::vector<SweptSize> sizes;
  std::vector<Row> rows;
  for (const auto& [timed, device, label] : cases) {
    const auto problem = builder.problems().make(timed, execution::public_seed);
    rows.push_back({&timed, problem->total_bytes(), sizes.size()});
    sizes.push_back({timed.shape.text(), label, problem->work});
  }
  if (sizes.empty()) return sizes;

  std::ranges::stable_sort(rows, std::greater{}, &Row::size_bytes);
  if (!traits.has_clock) {
    for (const Row& row : rows) estimate_times(builder, programs, *row.timed, sizes[row.index]);
  } else {
    measure_calls(builder, programs, rows, sizes);
  }
  if (traits.is_separate && builder.backend().offloads) {
    measure_kernels(builder, programs, rows, sizes);
  }
  for (SweptSize& size : sizes) {
    for (std::size_t i = 0; i < size.times.size(); ++i) size.times[i].name = named[i].name;
  }
  return sizes;
}

std::vector<SweptSize> sweep(const execution::LabBuilder& builder, const NamedPrograms& named) {
  std::vector<course::SweptCase> cases = builder.assignment().swept_cases;
  std::erase_if(cases,
                [&](const course::SweptCase& one) { return one.device != builder.device().kind; });
  return time_cases(builder, named, cases);
}

void add_one_core(execution::LabBuilders& builders, std::vector<SweptSize>& sizes) {
  const auto& source = builders.assignment().one_core;
  if (!source || sizes.empty()) return;
  const execution::LabBuilder& builder =
      builders.for_backend(builders.course().fallback_backend(), course::DeviceKind::cpu);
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
                                    const NamedPrograms& named) {
  const std::vector<course::Scaling>& all = builder.assignment().scalings;
  const auto scaling = std::ranges::find(all, builder.backend().name, &course::Scaling::backend);
  std::vector<SweptSize> rows;
  if (scaling == all.end() || !builder.device().traits().uses_host_cores) return rows;
  for (const unsigned count : scaling->counts) {
    if (count > available_cores()) break;
    const course::SweptCase row{.timed = scaling->timed,
                                .label = fmt::format("{}={}", scaling->unit, count)};
    rows.push_back(time_cases(builder.with_cores(count), named, {row}).front());
  }
  return rows;
}

plugin::Work timed_work(const execution::LabBuilder& builder) {
  const course::Case* timed = builder.assignment().timed_case(
      builder.backend().name,
      builder.device().traits().has_clock ? builder.device().kind : course::DeviceKind::gpu);
  return timed != nullptr ? builder.problems().make(*timed, execution::public_seed)->work
                          : plugin::Work{};
}

StageResult time_for_write_up(const StageContext& context, execution::LabBuilders& builders) {
  NamedPrograms named{{submission_name, context.program}};
  if (context.has_references())
    named.push_back({name_of(course::Role::handout), context.lab.reference(course::Role::handout)});
  StageResult seen;
  seen.sizes = sweep(context.lab, named);
  add_one_core(builders, seen.sizes);
  seen.scaling = time_scaling(context.lab, named);
  return seen;
}

}  // namespace gpulab::stages
