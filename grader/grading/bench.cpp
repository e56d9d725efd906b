#include "grading/bench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grading/failure.hpp"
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

}  // namespace

Benchmark::Row Benchmark::row(std::string_view name) const {
  return *std::ranges::find(rows, name, &Row::name);
}

Benchmark run_benchmark(const trial::Rig& rig, const std::vector<std::string>& names,
                        const trial::StoppingRule& rule) {
  const trial::Device& device = rig.platform().device();
  const course::Case* timed = rig.assignment().timed_case(rig.backend().name, device.kind);
  if (timed == nullptr) {
    throw UsageError(
        fmt::format("{} has no timed case for a {}.", rig.assignment().id, name_of(device.kind)));
  }
  if (rig.platform().is_simulated()) return forecast_benchmark(rig, names, *timed);
  const std::vector<trial::Program> programs = rig.references(names);
  const trial::Series series = trial::time_programs(rig, programs, *timed, rule);
  if (const auto& failure = series.failure) {
    throw GraderError(fmt::format("{} fails the timed case: {}", names[failure->program],
                                  what_happened(failure->attempt, rig.assignment().limits)));
  }

  Benchmark benchmark{
      rig.assignment().id, rig.backend().name,      device, rig.platform().compiler().version(),
      timed->shape.text(), series.seconds[0].size()};
  const auto& naive = series.seconds.at(
      static_cast<std::size_t>(std::ranges::find(names, "naive") - names.begin()));
  const auto device_times = trial::measure_device_times(rig, programs, *timed, 9);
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
    if (reference.role != course::Reference::Role::style) names.push_back(reference.name);
  }
  Benchmark benchmark = run_benchmark(rig, names);
  benchmark.work = timed_work(rig);
  return benchmark;
}

std::vector<SweptSize> sweep_best_rungs(const trial::Rig& rig) {
  std::vector<std::string> names{"handout"};
  if (rig.ladder().find("tuned") != nullptr) names.emplace_back("tuned");
  std::vector<SweptSize> sizes = sweep(rig, rig.references(names), names);
  for (const SweptSize& size : sizes) {
    if (size.times.empty()) {
      throw GraderError(fmt::format("A {} rung fails {}.", rig.backend().title, size.shape));
    }
  }
  return sizes;
}

}  // namespace gpulab::grading
