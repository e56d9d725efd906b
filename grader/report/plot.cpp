#include "report/plot.hpp"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "report/phrases.hpp"
#include "support/display.hpp"

namespace gpulab::report {
namespace {

// "method=rk2 n=4096" is the value 4096 of n, in the series "method=rk2".
struct Position {
  std::string series;
  std::string name;
  double value = 0;
};

Position position_of(const std::string& label) {
  Position found;
  for (const std::string& pair : split(label)) {
    const std::vector<std::string> parts = split(pair, "=");
    const double value = std::strtod(parts.back().c_str(), nullptr);
    if (value <= 0 || !std::isfinite(value)) continue;
    found = {std::string(trim(replace_all(label, pair, ""))), parts.front(), value};
  }
  return found;
}

// Maps values to pixels.
struct Axis {
  double from = 0;
  double to = 0;
  double least = INFINITY;
  double most = 0;

  void include(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  [[nodiscard]] double operator()(double value) const {
    return std::lerp(from, to,
                     most > least ? std::log(value / least) / std::log(most / least) : 0.5);
  }
};

std::string escaped(const std::string& text) {
  return kainjow::mustache::html_escape(printable(text));
}

std::string grid_of(const Axis& x, const Axis& y, const std::set<double>& x_values) {
  std::string svg;
  const double span = y.most / y.least;
  const std::vector<double> digits = span < 8     ? std::vector{1.0, 1.5, 2.0, 3.0, 5.0, 7.0}
                                     : span < 300 ? std::vector{1.0, 2.0, 5.0}
                                                  : std::vector{1.0};
  for (int power = -9; power < 6; ++power) {
    for (const double digit : digits) {
      const double seconds = digit * std::pow(10, power);
      if (seconds < y.least || seconds > y.most) continue;
      svg += fmt::format(
          R"svg(<path d="M{0} {1:.1f}H{2}" stroke="var(--rule)"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5:g} ms</text>)svg",
          x.from, y(seconds), x.to, x.from - 8, y(seconds) + 4, 1e3 * seconds);
    }
  }
  double free_from = 0;
  for (const double value : x_values) {
    if (x(value) < free_from) continue;
    const std::string text = fmt::format("{:.9g}", value);
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(value),
                       y.from + 18, text);
    free_from = x(value) + (8.0 * static_cast<double>(text.size() + 1));
  }
  return svg;
}

std::string line_of(const Curve& curve, std::size_t index, const Axis& x, const Axis& y) {
  constexpr std::array colours{"kernels", "copies", "good", "bad", "faint"};
  constexpr std::array dashes{"none", "7 4", "2 3"};
  std::string points;
  std::string dots;
  for (const auto& [value, seconds] : curve.points) {
    points += fmt::format("{:.1f},{:.1f} ", x(value), y(seconds));
    dots += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" stroke="none"><title>{}</title></circle>)",
        x(value), y(seconds), in_milliseconds(seconds));
  }
  const double key = y.to + 6 + (18.0 * static_cast<double>(index));
  return fmt::format(
      R"svg(<g stroke="var(--{0})" fill="var(--{0})" stroke-width="2" stroke-dasharray="{1}"><polyline points="{2}" fill="none"/>{3})svg"
      R"svg(<path d="M{4} {5}h22"/><text x="{6}" y="{7}">{8}</text></g>)svg",
      colours.at(index % colours.size()), dashes.at(index / colours.size() % dashes.size()), points,
      dots, x.to + 24, key, x.to + 52, key + 4, escaped(curve.name));
}

}  // namespace

std::vector<Curve> curves_of(const std::vector<SweptSize>& rows, const std::string& prefix) {
  std::vector<Curve> curves;
  for (const SweptSize& row : rows) {
    const Position at = position_of(row.label);
    if (at.value == 0) return {};
    for (const SweptSize::Time& time : row.times) {
      const std::string name =
          fmt::format("{}{}{}{}", time.name == one_core_name ? "" : prefix,
                      title_of_program(time.name), at.series.empty() ? "" : ", ", at.series);
      auto curve = std::ranges::find(curves, name, &Curve::name);
      if (curve == curves.end()) curve = curves.insert(curve, {name, at.name});
      curve->points.emplace_back(at.value, time.seconds);
    }
  }
  return curves;
}

std::string plot_of_times(const std::vector<Curve>& curves) {
  Axis x{70, 470};
  Axis y{260, 12};
  std::set<double> x_values;
  for (const Curve& curve : curves) {
    for (const auto& [value, seconds] : curve.points) {
      x.include(*x_values.insert(value).first);
      y.include(seconds * 1.5);
      y.include(seconds / 1.5);
    }
  }
  if (x_values.size() < 2) return {};
  std::string svg = fmt::format(
      R"(<svg class="times" viewBox="0 0 800 {0}" role="img" aria-label="Time against {1}"><text x="270" y="296" text-anchor="middle">{1}</text>{2})",
      std::max<std::size_t>(304, 24 + (18 * curves.size())), escaped(curves.front().x_name),
      grid_of(x, y, x_values));
  for (std::size_t i = 0; i < curves.size(); ++i) svg += line_of(curves[i], i, x, y);
  return svg + "</svg>";
}

std::string break_even_of(const std::vector<SweptSize>& rows, const std::string& name,
                          bool estimated) {
  std::map<double, double> lags;  // By size: the logarithm of its time over one core's.
  std::string x_name;
  for (const SweptSize& row : rows) {
    const auto* own = row.find(name);
    const auto* serial = row.find(one_core_name);
    const Position at = position_of(row.label);
    if (own == nullptr || serial == nullptr || at.value == 0) continue;
    lags[at.value] = std::log(own->seconds / serial->seconds);
    x_name = printable(at.name);
  }
  if (lags.empty()) return {};
  const std::string start =
      estimated ? "Break-even, by the simulator's estimate" : "Break-even, as measured";
  const auto last_loss = std::ranges::find_if(lags.rbegin(), lags.rend(),
                                              [](const auto& lag) { return lag.second >= 0; });
  if (last_loss == lags.rend())
    return start + ": it beats one CPU core at every size that was tried.";
  if (last_loss == lags.rbegin()) {
    return fmt::format("{}: none. One CPU core still wins at {} = {:.9g}.", start, x_name,
                       last_loss->first);
  }
  const auto first_win = std::prev(last_loss);
  const double share = last_loss->second / (last_loss->second - first_win->second);
  return fmt::format("{}: it beats one CPU core from about {} = {:.0f}.", start, x_name,
                     last_loss->first * std::pow(first_win->first / last_loss->first, share));
}

}  // namespace gpulab::report
