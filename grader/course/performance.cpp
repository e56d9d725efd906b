// Reads a manifest's <performance>.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "course/manifest_parts.hpp"
#include "support/text.hpp"

namespace gpulab::course {
namespace {

// A value of the shape may list choices, as in n=64|128. There is a case for each combination.
void read_sweep(const Element& sweep, Assignment& assignment) {
  constexpr std::size_t most_cases = 64;
  const Case pattern = read_large_case(sweep.allow("shape device"));
  std::vector<std::pair<std::string, std::string>> shapes{{}};  // With their labels.
  for (const std::string& pair : split(pattern.shape.text(), ",")) {
    const std::string name = split(pair, "=").front();
    const std::vector<std::string> choices = split(pattern.shape.values().at(name), "|");
    if (choices.empty() || shapes.size() * choices.size() > most_cases) {
      sweep.reject(fmt::format("a sweep has from 1 to {} shapes", most_cases),
                   "write it like shape=\"n=64|128|256\"", "shape");
    }
    for (const auto& [shape, label] : std::exchange(shapes, {})) {
      for (const std::string& choice : choices) {
        const std::string more = fmt::format(" {}={}", name, choice);
        shapes.emplace_back(shape + more, choices.size() > 1 ? label + more : label);
      }
    }
  }
  for (const std::string& device : split(sweep.text("device"))) {
    for (const auto& [shape, label] : shapes) {
      SweptCase& added = assignment.swept_cases.emplace_back(SweptCase{
          pattern,
          static_cast<DeviceKind>(sweep.choice_of(device, "device", name_list<DeviceKind>())),
          std::string(trim(label.empty() ? shape : label))});
      added.timed.shape = Shape(shape);
    }
  }
}

Scaling read_scaling(const Element& element, Names backends) {
  element.allow("shape backend counts unit");
  Scaling scaling{.timed = read_large_case(element),
                  .backend = split(backends).at(element.choice("backend", backends)),
                  .unit = element.has("unit") ? element.identifier("unit") : "threads"};
  for (const std::string& word : split(element.text("counts"))) {
    const bool is_count =
        word.size() < 4 && word.find_first_not_of("0123456789") == std::string::npos;
    const unsigned count = is_count ? static_cast<unsigned>(std::stoul(word)) : 0;
    if (count <= (scaling.counts.empty() ? 0 : scaling.counts.back())) {
      element.reject("counts must be whole numbers that rise, from 1 to 999",
                     R"(write it like counts="1 2 4 8")", "counts");
    }
    scaling.counts.push_back(count);
  }
  return scaling;
}

// A manifest need not give a timed case for the simulator. Then the simulator uses the last public
// case of the largest size class below `large`.
void supply_simulated_case(Clock clock, Assignment& assignment) {
  if (assignment.timed_on("", DeviceKind::simulator) != nullptr) return;
  const auto rank = [](const Case& test_case) {
    return std::tuple(!test_case.secret, !test_case.only_on, !test_case.trivial,
                      test_case.size != SizeClass::large, test_case.size);
  };
  Case timed =
      *std::ranges::max_element(assignment.cases.rbegin(), assignment.cases.rend(), {}, rank);
  timed.size = SizeClass::large;
  timed.secret = true;
  timed.clock = clock;
  assignment.timed_cases.push_back({timed, DeviceKind::simulator});
}

}  // namespace

void read_performance(const Element& performance, Names backends, Assignment& assignment) {
  performance.allow(
      "marks naive-share handout-slack zero-at-naive advice one-core least-kernel-share clock",
      "timed sweep scaling");
  Rubric& rubric = assignment.rubric;
  rubric.performance_marks = performance.number("marks", marks_range);
  rubric.naive_share = performance.number("naive-share", {0, 1}, rubric.naive_share);
  rubric.handout_slack = performance.number("handout-slack", {1, 1.4}, rubric.handout_slack);
  rubric.zero_at_naive = performance.number("zero-at-naive", {1.1, 1000}, rubric.zero_at_naive);
  rubric.speed_advice = performance.text("advice", "");
  const auto clock = performance.one_of<Clock>("clock", "call");
  for (const Element& timed : performance.all("timed")) {
    const double scale =
        timed.allow("shape device backend scale growth clock").number("scale", {1, 1e9}, 1);
    assignment.timed_cases.push_back({
        .timed = {.shape = read_shape(timed),
                  .size = SizeClass::large,
                  .secret = true,
                  .origin = timed.origin(),
                  .clock = timed.one_of<Clock>("clock", name_of(clock))},
        .device = timed.one_of<DeviceKind>("device"),
        .backend =
            timed.has("backend") ? split(backends).at(timed.choice("backend", backends)) : "",
        .scale = scale,
        .growth = timed.number("growth", {1, 1e9}, scale),
    });
  }
  for (const Element& sweep : performance.all("sweep")) read_sweep(sweep, assignment);
  for (const Element& scaling : performance.all("scaling")) {
    assignment.scalings.push_back(read_scaling(scaling, backends));
  }
  assignment.least_kernel_share =
      performance.number("least-kernel-share", {0, 1}, assignment.least_kernel_share);
  supply_simulated_case(clock, assignment);
}

}  // namespace gpulab::course
