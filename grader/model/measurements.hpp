// Devices, and the times and counts that were measured on them.
#pragma once

#include "course/device_kind.hpp"
#include "model/finding.hpp"
#include "plugin/assignment.hpp"

namespace gpulab::model {

struct Device {
  course::DeviceKind kind = course::DeviceKind::cpu;
  std::string name;
  std::string architecture;  // What {arch} stands for in backend.xml.
  double peak_flops = 0;     // Each peak is theoretical, per second, and 0 if it is not known.
  std::string id;
  double peak_integer_instructions = 0;
  double peak_bytes = 0;

  [[nodiscard]] course::DeviceTraits traits() const { return traits_of(kind); }
};

// A median, and a 95% confidence interval for it. With under 6 values, the interval is their range.
struct MedianInterval {
  double median = 0;
  double low = 0;
  double high = 0;

  static MedianInterval exactly(double value) { return {value, value, value}; }
  [[nodiscard]] double relative_half_width() const { return (high - low) / (2 * median); }
};

// The parts of one call that the device spent in kernels and in copies.
struct DeviceTime {
  double kernel_seconds = 0;
  double copy_seconds = 0;
};

struct TimedProgram {
  MedianInterval seconds;
  MedianInterval ratio;  // The submission's time divided by this program's.
  std::optional<DeviceTime> device_time;
};

// The submission's time on the timed case, beside the times of the reference solutions.
struct Speed {
  std::string shape;
  std::size_t rounds = 0;  // 0 for an estimate.
  TimedProgram submission;
  TimedProgram handout;
  TimedProgram naive;
  std::optional<TimedProgram> tuned;
  double naive_over_handout = 0;
  bool noisy = false;
  // Set only for an estimate: how many times more work the estimated case is than the counted one.
  std::optional<double> scale;
  plugin::Work work;
  std::string why_untraced;   // Why the references have no device times, if that is known.
  bool kernels_only = false;  // The times are those of the kernels, and not of whole calls.
  double spread = 1;  // For an estimate: the factor by which the submission's time may well be off.
};

// The names under which times are listed, besides the names of references.
constexpr const char* submission_name = "submission";
constexpr const char* one_core_name = "one core";

// One row of a table of time against input size, or against the number of cores.
struct SweptSize {
  struct Time {
    std::string name;
    double seconds = 0;
    std::optional<double> kernel_seconds;
  };

  std::string shape;
  std::string label;
  plugin::Work work;
  std::vector<Time> times;  // Empty if any program gave a wrong answer.

  [[nodiscard]] const Time* find(std::string_view name) const {
    const auto found = std::ranges::find(times, name, &Time::name);
    return found != times.end() ? &*found : nullptr;
  }
};

// docs/speed.md has a section on each.
enum class SpeedTopic : std::uint8_t {
  coalescing,
  bank_conflicts,
  divergence,
  atomics,
  occupancy,
  launches,
  copies,
  allocations
};
constexpr auto names_of(SpeedTopic /*tag*/) {
  return std::array{"coalescing", "bank-conflicts", "divergence", "atomics",
                    "occupancy",  "launches",       "copies",     "allocations"};
}

// A way to get faster. Being slow is not a mistake, so this is not a finding.
struct SpeedAdvice {
  SpeedTopic topic = SpeedTopic::coalescing;
  std::optional<SourceLine> line;
  Message message;
};

// What the simulator counted.
struct Counts {
  protocol::Profile profile;        // The busiest kernel comes first.
  std::vector<SpeedAdvice> advice;  // The advice that would save the most time comes first.
};

}  // namespace gpulab::model
