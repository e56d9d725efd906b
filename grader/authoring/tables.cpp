#include "authoring/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/phrases.hpp"
#include "report/plot.hpp"
#include "support/display.hpp"

namespace gpulab::authoring {
namespace {

std::vector<std::string> cells_of(const Benchmark& benchmark, const Benchmark::Row& row) {
  std::vector<std::string> cells{row.name, report::in_milliseconds(row.seconds.median),
                                 fmt::format("{:.1f}%", 100 * row.seconds.relative_half_width()),
                                 fmt::format("{:.2f}", row.speed_up)};
  const auto& device = row.device_time;
  if (const auto naive = benchmark.row(name_of(course::Role::naive)).device_time) {
    if (!device) return cells;
    cells.insert(cells.end(),
                 {report::in_milliseconds(device->kernel_seconds),
                  device->kernel_seconds > 0
                      ? fmt::format("{:.2f}", naive->kernel_seconds / device->kernel_seconds)
                      : "",
                  report::in_milliseconds(device->copy_seconds)});
  }
  if (benchmark.work.count > 0) {
    cells.push_back(report::in_three_digits(benchmark.work.count / row.seconds.median));
  }
  if (benchmark.work.flops == 0) return cells;
  const double rate = benchmark.work.flops / (device ? device->kernel_seconds : row.seconds.median);
  cells.push_back(report::in_gigaflops(rate));
  if (benchmark.device.peak_flops > 0) {
    cells.push_back(fmt::format("{:.0f}%", 100 * rate / benchmark.device.peak_flops));
  }
  return cells;
}

// A row for each size, and a column for each reference of each back end.
template <typename Describe>
report::Table size_table(std::span<const Benchmark> benchmarks, const Describe& describe) {
  report::Table table{{""}, {""}};
  for (const Benchmark& benchmark : benchmarks) {
    if (benchmark.sizes.empty()) continue;
    const std::size_t first = table[0].size();
    for (const SweptSize::Time& time : benchmark.sizes[0].times) {
      table[0].push_back(benchmark.backend + " " + name_of(benchmark.device.kind));
      table[1].push_back(time.name);
    }
    auto row = table.begin() + 1;
    for (const SweptSize& size : benchmark.sizes) {
      const auto known =
          std::ranges::find(table, size.label, [](const auto& cells) { return cells[0]; });
      row = known != table.end() ? known : table.insert(row + 1, {size.label});
      row->resize(first);
      for (const SweptSize::Time& time : size.times) row->push_back(describe(size, time));
    }
  }
  return table;
}

}  // namespace

std::string to_terminal(const Benchmark& benchmark, const report::Style& style) {
  report::Table table{{"", "call", "+-", "speed-up"}};
  const bool has_kernels = benchmark.row(name_of(course::Role::naive)).device_time.has_value();
  const bool has_peak = benchmark.work.flops > 0 && benchmark.device.peak_flops > 0;
  if (has_kernels) table[0].insert(table[0].end(), {"kernels", "speed-up", "copies"});
  if (benchmark.work.count > 0) table[0].push_back(benchmark.work.unit + "/s");
  if (benchmark.work.flops > 0) table[0].emplace_back("GFLOP/s");
  if (has_peak) table[0].emplace_back("of peak");
  for (const Benchmark::Row& row : benchmark.rows) table.push_back(cells_of(benchmark, row));
  if (const auto limit = benchmark.limit_seconds(); limit && has_kernels) {
    table.push_back({"computed limit", "", "", "", report::in_milliseconds(*limit)});
  }

  return fmt::format(
      "{} on {}\n{}; {}; {}\n{}{}\n", style.strong(benchmark.assignment + ", " + benchmark.backend),
      benchmark.device.name, benchmark.shape,
      benchmark.rounds > 0 ? fmt::format("medians of {} calls", benchmark.rounds)
                           : "estimates for a large GPU and its larger case, not times",
      benchmark.compiler, report::aligned(table),
      has_peak ? fmt::format("  GFLOP/s are over the time of the {}. The theoretical peak is {}.\n",
                             has_kernels ? "kernels" : "call",
                             report::in_gigaflops(benchmark.device.peak_flops))
               : "");
}

std::string scaling_to_terminal(std::span<const Benchmark> benchmarks, const report::Style& style) {
  std::string text;
  for (const Benchmark& scaled : benchmarks) {
    if (scaled.scaling.empty()) continue;
    const SweptSize& first = scaled.scaling.front();
    report::Table table{{"hand-out solution", "call", "speed-up"}};
    const auto add = [&](const std::string& title, double seconds) {
      table.push_back({title, report::in_milliseconds(seconds),
                       fmt::format("{:.2f}", first.times[0].seconds / seconds)});
    };
    for (const SweptSize& row : scaled.scaling)
      add(scaled.backend + " " + row.label, row.times[0].seconds);
    for (const Benchmark* other : beside_scaling(benchmarks, scaled)) {
      add(other->backend + " " + name_of(other->device.kind),
          other->row(name_of(course::Role::handout)).seconds.median);
    }
    text += fmt::format("{}, as far as this machine has cores\n{}\n",
                        style.strong(scaled.assignment + ": scaling on " + first.shape),
                        report::aligned(table));
  }
  return text;
}

std::string to_terminal(const Calibration& calibration, const report::Style& style) {
  const auto correlation = [](std::optional<double> value) {
    return value ? fmt::format("{:.2f}", *value) : "none";
  };
  std::string text;
  for (const Calibration::Lab& lab : calibration.labs) {
    report::Table table{
        {"", "call", "estimate", "kernels", "estimate", "marks of 20", "estimate", ""}};
    for (const Calibration::Row& row : lab.rows) {
      table.push_back({row.name, report::in_milliseconds(row.measured.seconds),
                       report::in_milliseconds(row.estimated.seconds),
                       report::in_milliseconds(row.measured.device.kernel_seconds),
                       report::in_milliseconds(row.estimated.device.kernel_seconds),
                       fmt::format("{:.1f}", 20 * row.measured_share),
                       fmt::format("{:.1f}", 20 * row.estimated_share),
                       row.held_out ? "held out" : ""});
    }
    text += fmt::format("{}\n{}  Rank correlation: {} for those held out, {} for all.\n\n",
                        style.strong(fmt::format("{}, {}", lab.assignment, lab.shape)),
                        report::aligned(table), correlation(lab.rank_correlation),
                        correlation(lab.rank_correlation_of_all));
  }
  return text + fmt::format(
                    "On {}, the estimated mark is within {:g} of 20 of the real one for {} of the "
                    "{} held out of the fit.\n",
                    printable(calibration.gpu.name), 20 * agreeing_share, calibration.agreeing,
                    counted(calibration.held_out, "solution"));
}

std::string sizes_to_terminal(std::span<const Benchmark> benchmarks, const report::Style& style) {
  const auto swept =
      std::ranges::find_if(benchmarks, [](const Benchmark& one) { return !one.sizes.empty(); });
  if (swept == benchmarks.end()) return {};
  const bool estimated = std::ranges::count(benchmarks, 0U, &Benchmark::rounds) > 0;
  std::string text = fmt::format(
      "{}{}\n{}\n", style.strong(swept->assignment + ": time for one call"),
      estimated ? " (the simulator's are estimates)" : "",
      report::aligned(size_table(benchmarks, [](const SweptSize&, const SweptSize::Time& time) {
        return report::in_milliseconds(time.seconds);
      })));
  for (const Benchmark& one : benchmarks) {
    const std::string break_even =
        report::break_even_of(one.sizes, name_of(course::Role::handout), one.rounds == 0);
    if (!break_even.empty())
      text += fmt::format("  {} {}: {}\n\n", one.backend, name_of(one.device.kind), break_even);
  }
  if (swept->work.flops == 0) return text;

  report::Table rates =
      size_table(benchmarks, [](const SweptSize& size, const SweptSize::Time& time) {
        return report::in_gigaflops(size.work.flops / time.kernel_seconds.value_or(time.seconds));
      });
  rates.push_back({"theoretical peak"});
  for (const Benchmark& one : benchmarks) {
    if (one.sizes.empty()) continue;
    rates.back().insert(
        rates.back().end(), one.sizes[0].times.size(),
        one.device.peak_flops > 0 ? report::in_gigaflops(one.device.peak_flops) : "");
  }
  return text + fmt::format("{}, over the time of the kernels, or on a CPU of the call\n{}\n",
                            style.strong(swept->assignment + ": GFLOP/s"), report::aligned(rates));
}

std::string to_terminal(const VerifyCheck& check, const report::Style& style) {
  if (check.skipped)
    return fmt::format("{}  {:<40} {}\n", style.middling("skipped"), check.subject, *check.skipped);
  std::string text = fmt::format(
      "{}  {:<40} {}\n", check.complaints.empty() ? style.good("ok     ") : style.bad("FAILED "),
      check.subject, check.summary);
  for (const std::string& complaint : check.complaints) text += report::indented(complaint, 11);
  return text;
}

}  // namespace gpulab::authoring
