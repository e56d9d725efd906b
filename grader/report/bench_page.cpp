#include "report/bench_page.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include <algorithm>
#include <cmath>

#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/wording.hpp"

namespace gpulab::report {
namespace {

namespace mustache = kainjow::mustache;
using grading::Benchmark;
using Lab = std::span<const Benchmark>;

constexpr const char* bench_page =
#include "report/bench.html.inc"
    ;

// What speed-ups are over: the serial rung or, if there is none, the slowest program.
std::pair<std::string, double> yardstick_of(Lab lab) {
  std::pair<std::string, double> slowest;
  for (const Benchmark& benchmark : lab) {
    for (const Benchmark::Row& row : benchmark.rows) {
      const double seconds = row.common_seconds.value_or(0);
      if (row.name == "serial" && seconds > 0) return {"the serial version", seconds};
      if (seconds > slowest.second) slowest = {benchmark.backend + " " + row.name, seconds};
    }
  }
  return slowest;
}

mustache::object rung_of(const Benchmark& benchmark, const Benchmark::Row& row, double yardstick,
                         double best) {
  const double seconds = row.device_time ? row.device_time->kernel_seconds : row.seconds.median;
  const double rate = benchmark.work.flops / seconds;
  const double peak = benchmark.device.peak_flops;
  const double speed_up = row.common_seconds ? yardstick / *row.common_seconds : 0;
  return {{"name", row.name},
          {"time", in_milliseconds(row.seconds.median)},
          {"kernels", row.device_time ? in_milliseconds(seconds) : ""},
          {"gigaflops", rate > 0 ? in_gigaflops(rate) : ""},
          {"peak", rate > 0 && peak > 0 ? fmt::format("{:.1f}%", 100 * rate / peak) : ""},
          {"common", row.common_seconds ? in_milliseconds(*row.common_seconds) : ""},
          {"speed_up", speed_up > 0 ? in_three_digits(speed_up) : ""},
          {"bar", fmt::format("{:.1f}", speed_up > 0 ? 100 * speed_up / best : 0)},
          {"lines", row.lines_changed ? std::to_string(*row.lines_changed) : ""}};
}

mustache::list backends_of(Lab lab, double yardstick) {
  double best = 0;
  for (const Benchmark& benchmark : lab) {
    for (const Benchmark::Row& row : benchmark.rows) {
      if (row.common_seconds) best = std::max(best, yardstick / *row.common_seconds);
    }
  }
  mustache::list backends;
  for (const Benchmark& benchmark : lab) {
    mustache::list rungs;
    for (const Benchmark::Row& row : benchmark.rows)
      rungs.emplace_back(rung_of(benchmark, row, yardstick, best));
    backends.emplace_back(mustache::object{
        {"backend", benchmark.backend},
        {"device", benchmark.device.name},
        {"method", benchmark.rounds > 0
                       ? fmt::format("{}, medians of {} calls", benchmark.shape, benchmark.rounds)
                       : "estimates for a large GPU and its case, not times"},
        {"rungs", rungs}});
  }
  return backends;
}

mustache::list plots_of(Lab lab) {
  mustache::list plots;
  std::vector<Curve> sizes;
  mustache::list remarks;
  for (const Benchmark& one : lab) {
    const std::string title =
        fmt::format("{} {}: ", one.backend, one.rounds > 0 ? name_of(one.device.kind) : "estimate");
    for (Curve& curve : curves_of(one.sizes, title)) {
      if (std::ranges::count(sizes, curve.name, &Curve::name) == 0)
        sizes.push_back(std::move(curve));
    }
    const std::string break_even = break_even_of(one.sizes, "handout", one.rounds == 0);
    if (!break_even.empty()) remarks.emplace_back(title + break_even);
    if (one.scaling.empty()) continue;

    std::vector<Curve> curves = curves_of(one.scaling, title);
    for (const Benchmark* other : beside_scaling(lab, one)) {
      Curve level{other->backend + " gpu: hand-out rung", "", curves.front().points};
      for (auto& [count, seconds] : level.points) seconds = other->row("handout").seconds.median;
      curves.push_back(std::move(level));
    }
    plots.emplace_back(
        mustache::object{{"title", "Time against cores, on " + one.scaling.front().shape},
                         {"plot", plot_of_times(curves)}});
  }
  if (!sizes.empty()) {
    plots.emplace_back(mustache::object{
        {"title", "Time against size"}, {"plot", plot_of_times(sizes)}, {"remarks", remarks}});
  }
  return plots;
}

}  // namespace

std::string to_html(const std::vector<Benchmark>& benchmarks) {
  mustache::list labs;
  for (auto first = benchmarks.begin(); first != benchmarks.end();) {
    const auto last = std::find_if(first, benchmarks.end(), [&](const Benchmark& one) {
      return one.assignment != first->assignment;
    });
    const Lab lab(std::exchange(first, last), last);
    const auto [over, yardstick] = yardstick_of(lab);
    labs.emplace_back(mustache::object{
        {"lab", lab.front().assignment},
        {"common_shape", std::ranges::max(lab, {}, &Benchmark::common_shape).common_shape},
        {"over", over.empty() ? mustache::data(false) : mustache::data(over)},
        {"backends", backends_of(lab, yardstick)},
        {"plots", plots_of(lab)}});
  }
  return mustache::mustache(bench_page)
      .render(
          mustache::object{{"style", page_style()}, {"labs", labs}, {"version", GPULAB_VERSION}});
}

}  // namespace gpulab::report
