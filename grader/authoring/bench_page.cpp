#include "authoring/bench_page.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include <algorithm>
#include <cmath>

#include "report/html.hpp"
#include "report/phrases.hpp"
#include "report/plot.hpp"

namespace gpulab::authoring {
namespace {

namespace mustache = kainjow::mustache;
using Lab = std::span<const Benchmark>;

constexpr const char* bench_page =
#include "authoring/bench.html.inc"
    ;

// What speed-ups are over: the serial reference or, if there is none, the slowest program.
std::pair<std::string, double> base_time_of(Lab lab) {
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

mustache::object program_of(const Benchmark& benchmark, const Benchmark::Row& row, double base_time,
                            double best) {
  const double seconds = row.device_time ? row.device_time->kernel_seconds : row.seconds.median;
  const double rate = benchmark.work.flops / seconds;
  const double peak = benchmark.device.peak_flops;
  const double speed_up = row.common_seconds ? base_time / *row.common_seconds : 0;
  return {{"name", row.name},
          {"time", report::in_milliseconds(row.seconds.median)},
          {"kernels", row.device_time ? report::in_milliseconds(seconds) : ""},
          {"gigaflops", rate > 0 ? report::in_gigaflops(rate) : ""},
          {"peak", rate > 0 && peak > 0 ? fmt::format("{:.1f}%", 100 * rate / peak) : ""},
          {"common", row.common_seconds ? report::in_milliseconds(*row.common_seconds) : ""},
          {"speed_up", speed_up > 0 ? report::in_three_digits(speed_up) : ""},
          {"bar", fmt::format("{:.1f}", speed_up > 0 ? 100 * speed_up / best : 0)},
          {"lines", row.lines_changed ? std::to_string(*row.lines_changed) : ""}};
}

mustache::list backends_of(Lab lab, double base_time) {
  double best = 0;
  for (const Benchmark& benchmark : lab) {
    for (const Benchmark::Row& row : benchmark.rows) {
      if (row.common_seconds) best = std::max(best, base_time / *row.common_seconds);
    }
  }
  mustache::list backends;
  for (const Benchmark& benchmark : lab) {
    mustache::list programs;
    for (const Benchmark::Row& row : benchmark.rows)
      programs.emplace_back(program_of(benchmark, row, base_time, best));
    backends.emplace_back(mustache::object{
        {"backend", benchmark.backend},
        {"device", benchmark.device.name},
        {"method", benchmark.rounds > 0
                       ? fmt::format("{}, medians of {} calls", benchmark.shape, benchmark.rounds)
                       : "estimates for a large GPU and its case, not times"},
        {"programs", programs}});
  }
  return backends;
}

mustache::list plots_of(Lab lab) {
  mustache::list plots;
  std::vector<report::Curve> sizes;
  mustache::list remarks;
  for (const Benchmark& one : lab) {
    const std::string title =
        fmt::format("{} {}: ", one.backend, one.rounds > 0 ? name_of(one.device.kind) : "estimate");
    for (report::Curve& curve : report::curves_of(one.sizes, title)) {
      if (std::ranges::count(sizes, curve.name, &report::Curve::name) == 0)
        sizes.push_back(std::move(curve));
    }
    const std::string break_even =
        report::break_even_of(one.sizes, name_of(course::Role::handout), one.rounds == 0);
    if (!break_even.empty()) remarks.emplace_back(title + break_even);
    if (one.scaling.empty()) continue;

    std::vector<report::Curve> curves = report::curves_of(one.scaling, title);
    for (const Benchmark* other : beside_scaling(lab, one)) {
      report::Curve level{other->backend + " gpu: hand-out solution", "", curves.front().points};
      for (auto& [count, seconds] : level.points)
        seconds = other->row(name_of(course::Role::handout)).seconds.median;
      curves.push_back(std::move(level));
    }
    plots.emplace_back(
        mustache::object{{"title", "Time against cores, on " + one.scaling.front().shape},
                         {"plot", report::plot_of_times(curves)}});
  }
  if (!sizes.empty()) {
    plots.emplace_back(mustache::object{{"title", "Time against size"},
                                        {"plot", report::plot_of_times(sizes)},
                                        {"remarks", remarks}});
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
    const auto [over, base_time] = base_time_of(lab);
    labs.emplace_back(mustache::object{
        {"lab", lab.front().assignment},
        {"common_shape", std::ranges::max(lab, {}, &Benchmark::common_shape).common_shape},
        {"over", over.empty() ? mustache::data(false) : mustache::data(over)},
        {"backends", backends_of(lab, base_time)},
        {"plots", plots_of(lab)}});
  }
  return mustache::mustache(bench_page)
      .render(mustache::object{
          {"style", report::page_style()}, {"labs", labs}, {"version", GPULAB_VERSION}});
}

}  // namespace gpulab::authoring
