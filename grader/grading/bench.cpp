#include "grading/bench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grading/failure.hpp"
#include "submission/changes.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "trial/estimate.hpp"

namespace gpulab::grading {

namespace {

Benchmark forecast_benchmark(const trial::Rig& rig, const std::vector<std::string>& names,
                             const course::Case& timed) {
  Benchmark benchmark{rig.assignment().id, rig.backend().name, rig.platform().device(),
                      rig.platform().compiler().version(), timed.shape.text()};
  const double naive = trial::forecast_reference(rig, "naive").seconds;
  benchmark.rows.resize(names.size());
  parallel_for(names.size(), rig.workshop().jobs, [&](std::size_t i) {
    const auto [seconds, device] = trial::forecast_reference(rig, names[i]);
    benchmark.rows[i] = {names[i], {seconds, seconds, seconds}, naive / seconds, device};
  });
  return benchmark;
}

// The rung of that name or, for a lab whose students start from a serial program, the template.
std::optional<FileSet> serial_version(const course::Course& course, const trial::Rig& rig) {
  const course::Assignment& assignment = rig.assignment();
  for (const course::Ladder& ladder : assignment.ladders) {
    if (const course::Reference* serial = ladder.find("serial")) {
      return submission::read_submission(serial->folder, assignment.file_rules()).files;
    }
  }
  if (!assignment.program) return std::nullopt;
  return submission::clean_submission("", course.starter(assignment, rig.backend()),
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

Benchmark run_benchmark(const trial::Rig& rig, const std::vector<std::string>& names,
                        const trial::StoppingRule& rule) {
  course::require_references(rig.assignment());
  const trial::Device& device = rig.platform().device();
  const course::Case* timed = rig.assignment().timed_case(rig.backend().name, device.kind);
  if (timed == nullptr) {
    throw UsageError(
        fmt::format("{} has no timed case for a {}.", rig.assignment().id, name_of(device.kind)));
  }
  if (rig.platform().is_simulated()) return forecast_benchmark(rig, names, *timed);
  return time_field(rig, field_of_references(rig, names), *timed, rule);
}

Benchmark time_field(const trial::Rig& rig, const Field& field, const course::Case& timed,
                     const trial::StoppingRule& rule) {
  std::vector<std::string> names;
  std::vector<trial::Program> programs;
  for (const auto& [name, program] : field) {
    names.push_back(name);
    programs.push_back(program);
  }
  const trial::Series series = trial::time_programs(rig, programs, timed, rule);
  if (const auto& failure = series.failure) {
    throw GraderError(fmt::format("{} fails the timed case: {}", names[failure->program],
                                  what_happened(failure->attempt, rig.assignment().limits)));
  }

  Benchmark benchmark{rig.assignment().id,     rig.backend().name,
                      rig.platform().device(), rig.platform().compiler().version(),
                      timed.shape.text(),      series.seconds[0].size()};
  const auto& naive = series.seconds.at(
      static_cast<std::size_t>(std::ranges::find(names, "naive") - names.begin()));
  const auto device_times = trial::measure_device_times(rig, programs, timed, 9).times;
  for (std::size_t i = 0; i < names.size(); ++i) {
    benchmark.rows.push_back({names[i], trial::estimate_median(series.seconds[i]),
                              trial::estimate_ratio(naive, series.seconds[i]).median,
                              device_times[i]});
  }
  return benchmark;
}

Benchmark run_whole_benchmark(const trial::Rig& rig) {
  std::vector<std::string> names;
  for (const course::Reference& reference : rig.ladder().references) {
    const course::DeviceKind kind = rig.platform().device().kind;
    if (reference.role != course::Reference::Role::style &&
        reference.only_on.value_or(kind) == kind)
      names.push_back(reference.name);
  }
  Benchmark benchmark = run_benchmark(rig, names);
  benchmark.work = timed_work(rig);
  return benchmark;
}

std::vector<const Benchmark*> beside_scaling(std::span<const Benchmark> all,
                                             const Benchmark& scaled) {
  std::vector<const Benchmark*> found;
  for (const Benchmark& other : all) {
    if (other.device.kind == course::DeviceKind::gpu && other.shape == scaled.scaling.front().shape)
      found.push_back(&other);
  }
  return found;
}

void add_sweeps(trial::Rigs& rigs, const trial::Rig& rig, Benchmark& benchmark) {
  std::vector<std::string> names{"handout"};
  if (rig.ladder().find("tuned") != nullptr) names.emplace_back("tuned");
  const Field field = field_of_references(rig, names);
  benchmark.sizes = sweep(rig, field);
  benchmark.scaling = time_scaling(rig, field);
  for (const auto* rows : {&benchmark.sizes, &benchmark.scaling}) {
    for (const SweptSize& size : *rows) {
      if (size.times.empty()) {
        throw GraderError(fmt::format("A {} rung fails {}.", rig.backend().title, size.shape));
      }
    }
  }
  add_one_core(rigs, benchmark.sizes);
}

void add_comparison(const course::Course& course, const trial::Rig& rig, Benchmark& benchmark) {
  const course::Assignment& assignment = rig.assignment();
  const std::optional<FileSet> serial = serial_version(course, rig);
  std::vector<std::string> names;
  for (Benchmark::Row& row : benchmark.rows) {
    names.push_back(row.name);
    if (!serial) continue;
    row.lines_changed = submission::lines_changed(
        *serial,
        submission::read_submission(rig.ladder().find(row.name)->folder, assignment.file_rules())
            .files);
  }

  const course::Case* common = assignment.timed_case("", course::DeviceKind::cpu);
  if (common == nullptr || rig.platform().is_simulated()) return;
  benchmark.common_shape = common->shape.text();
  if (benchmark.common_shape == benchmark.shape) {
    for (Benchmark::Row& row : benchmark.rows) row.common_seconds = row.seconds.median;
    return;
  }
  const SweptSize timed = time_cases(rig, field_of_references(rig, names), {{*common}}).front();
  for (std::size_t i = 0; i < timed.times.size(); ++i)
    benchmark.rows[i].common_seconds = timed.times[i].seconds;
}

}  // namespace gpulab::grading
