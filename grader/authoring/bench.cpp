#include "authoring/bench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/counting.hpp"
#include "report/words.hpp"
#include "stages/failure.hpp"
#include "submission/changes.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::authoring {

namespace {

Benchmark estimate_benchmark(const execution::LabBuilder& builder,
                             const std::vector<std::string>& names, const course::Case& timed) {
  Benchmark benchmark{builder.assignment().id, builder.backend().name, builder.device(),
                      builder.toolchain().compiler().version(), timed.shape.text()};
  const double naive = execution::estimate_reference(builder, name_of(course::Role::naive)).seconds;
  benchmark.rows.resize(names.size());
  parallel_for(names.size(), builder.host().jobs, [&](std::size_t i) {
    const execution::TimeEstimate estimate = execution::estimate_reference(builder, names[i]);
    benchmark.rows[i] = {names[i], MedianInterval::exactly(estimate.seconds),
                         naive / estimate.seconds, estimate.device};
  });
  return benchmark;
}

// The reference of that name or, for a lab whose students start from a serial program, the
// template.
std::optional<FileSet> serial_version(const course::Course& course,
                                      const execution::LabBuilder& builder) {
  const course::Assignment& assignment = builder.assignment();
  for (const course::ReferenceSet& reference_set : assignment.reference_sets) {
    if (const course::Reference* serial = reference_set.find("serial")) {
      return submission::read_reference(*serial, assignment).files;
    }
  }
  if (!assignment.program) return std::nullopt;
  return submission::clean_submission("", course.starter(assignment, builder.backend()),
                                      assignment.file_rules())
      .files;
}

}  // namespace

Benchmark::Row Benchmark::row(std::string_view name) const {
  return *std::ranges::find(rows, name, &Row::name);
}

std::optional<double> Benchmark::limit_seconds() const {
  if (std::min({device.peak_flops, device.peak_integer_instructions, device.peak_bytes}) <= 0) {
    return std::nullopt;
  }
  const double seconds =
      std::max({work.least.float_instructions / (device.peak_flops / 2),
                work.least.integer_instructions / device.peak_integer_instructions,
                work.least.bytes / device.peak_bytes});
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

Benchmark run_benchmark(const execution::LabBuilder& builder, const std::vector<std::string>& names,
                        const execution::StoppingRule& rule) {
  course::require_references(builder.assignment());
  const execution::Device& device = builder.device();
  const course::Case* timed = builder.assignment().timed_case(builder.backend().name, device.kind);
  if (timed == nullptr) {
    throw UsageError(fmt::format("{} has no timed case for a {}.", builder.assignment().id,
                                 name_of(device.kind)));
  }
  if (!builder.device().traits().has_clock) return estimate_benchmark(builder, names, *timed);
  return time_named_programs(builder, stages::named_references(builder, names), *timed, rule);
}

Benchmark time_named_programs(const execution::LabBuilder& builder,
                              const stages::NamedPrograms& named, const course::Case& timed,
                              const execution::StoppingRule& rule) {
  std::vector<std::string> names;
  std::vector<execution::Program> programs;
  for (const auto& [name, program] : named) {
    names.push_back(name);
    programs.push_back(program);
  }
  const execution::Series series = execution::time_programs(builder, programs, timed, rule);
  if (const auto& failure = series.failure) {
    throw GraderError(fmt::format(
        "{} fails the timed case: {}", names[failure->program],
        report::words(stages::what_happened(failure->run, builder.assignment().limits))));
  }

  Benchmark benchmark{builder.assignment().id, builder.backend().name,
                      builder.device(),        builder.toolchain().compiler().version(),
                      timed.shape.text(),      series.seconds[0].size()};
  const auto& naive = series.seconds.at(static_cast<std::size_t>(
      std::ranges::find(names, name_of(course::Role::naive)) - names.begin()));
  const auto device_times = execution::measure_device_times(builder, programs, timed,
                                                            builder.has_arrays_on_device() ? 3 : 9)
                                .times;
  for (std::size_t i = 0; i < names.size(); ++i) {
    benchmark.rows.push_back({names[i], execution::median_interval(series.seconds[i]),
                              execution::ratio_interval(naive, series.seconds[i]).median,
                              device_times[i]});
  }
  return benchmark;
}

Benchmark run_whole_benchmark(const execution::LabBuilder& builder) {
  std::vector<std::string> names;
  for (const course::Reference& reference : builder.reference_set().references) {
    const course::DeviceKind kind = builder.device().kind;
    if (reference.role != course::Role::style && reference.only_on.value_or(kind) == kind)
      names.push_back(reference.name);
  }
  Benchmark benchmark = run_benchmark(builder, names);
  benchmark.work = stages::timed_work(builder);
  return benchmark;
}

std::vector<const Benchmark*> beside_scaling(std::span<const Benchmark> all,
                                             const Benchmark& scaled) {
  std::vector<const Benchmark*> found;
  for (const Benchmark& other : all) {
    if (other.device.traits().is_separate && other.shape == scaled.scaling.front().shape)
      found.push_back(&other);
  }
  return found;
}

void add_sweeps(execution::LabBuilders& builders, const execution::LabBuilder& builder,
                Benchmark& benchmark) {
  std::vector<std::string> names;
  for (const course::Role role : builder.reference_set().timed_roles()) {
    if (role != course::Role::naive) names.push_back(name_of(role));
  }
  const stages::NamedPrograms named = stages::named_references(builder, names);
  benchmark.sizes = stages::sweep(builder, named);
  benchmark.scaling = stages::time_scaling(builder, named);
  for (const auto* rows : {&benchmark.sizes, &benchmark.scaling}) {
    for (const SweptSize& size : *rows) {
      if (size.times.empty()) {
        throw GraderError(
            fmt::format("A {} reference fails {}.", builder.backend().title, size.shape));
      }
    }
  }
  stages::add_one_core(builders, benchmark.sizes);
}

void add_comparison(const course::Course& course, const execution::LabBuilder& builder,
                    Benchmark& benchmark) {
  const course::Assignment& assignment = builder.assignment();
  const std::optional<FileSet> serial = serial_version(course, builder);
  std::vector<std::string> names;
  for (Benchmark::Row& row : benchmark.rows) {
    names.push_back(row.name);
    if (!serial) continue;
    row.lines_changed = submission::lines_changed(
        *serial,
        submission::read_reference(*builder.reference_set().find(row.name), assignment).files);
  }

  const course::Case* common = assignment.timed_case("", course::DeviceKind::cpu);
  if (common == nullptr || !builder.device().traits().has_clock) return;
  benchmark.common_shape = common->shape.text();
  if (benchmark.common_shape == benchmark.shape) {
    for (Benchmark::Row& row : benchmark.rows) row.common_seconds = row.seconds.median;
    return;
  }
  const SweptSize timed =
      stages::time_cases(builder, stages::named_references(builder, names), {{*common}}).front();
  for (std::size_t i = 0; i < timed.times.size(); ++i)
    benchmark.rows[i].common_seconds = timed.times[i].seconds;
}

}  // namespace gpulab::authoring
