// Times programs against one another, alone on their device.
//
// Each round makes a new secret input and gives it to every program in turn, while the others are
// stopped. Every answer is checked. The first rounds warm up and are not counted.
#pragma once

#include <chrono>
#include <cmath>
#include <deque>

#include "execution/runner.hpp"
#include "execution/statistics.hpp"
#include "sandbox/machine_lock.hpp"

namespace gpulab::execution {

struct StoppingRule {
  std::size_t least_rounds = 21;
  std::size_t most_rounds = 201;
  double most_seconds = 12;    // Of one entrant's share of the time. Then three rounds are enough.
  double enough_seconds = 12;  // Of the whole series. Then `least_rounds` are.
  double tight = 0.01;  // Half the width of the interval for an entrant over the first pace-setter.
  double hopeless =
      INFINITY;  // Three rounds are enough if each is this many times any pace-setter's.
  std::chrono::seconds patience{0};  // How long to wait for idle cores before the first round.
};

struct Series {
  struct Failure {
    std::size_t program;
    CaseRun attempt;
    plugin::Seed seed;
  };

  std::vector<std::vector<double>> seconds;  // By program, then round.
  std::optional<Failure> failure;            // It ends the series.
  std::vector<protocol::Trace> kernels;      // By program: those that it launched.
  bool machine_was_busy = false;  // Others used its cores, or would not give up the machine lock.
};

// The first program is the entrant.
Series time_programs(const LabBuilder& builder, const std::vector<Program>& programs,
                     const course::Case& timed, const StoppingRule& rule);

struct DeviceTime {
  double kernel_seconds = 0;
  double copy_seconds = 0;
};

using DeviceTimes = std::vector<std::optional<DeviceTime>>;

struct DeviceSeries {
  DeviceTimes times;     // By program.
  std::string obstacle;  // Why the pace-setters have none, if that is known.
};

// Medians for each program, from a series of their own, because tracing slows a call a little.
// Nothing for a program whose device reports no times, nor for the first if it keeps failing, nor
// for any if another fails.
DeviceSeries measure_device_times(const LabBuilder& builder, const std::vector<Program>& programs,
                                  const course::Case& timed, std::size_t rounds);

// What those two use. Starting a device is slow, so one may serve for several cases: the largest
// first, since its arrays are the ones that get pinned.
//
// The first programs are the entrants, and the rest set the pace. An entrant leaves when it has
// been timed enough. If there are several, one that fails only drops out, and has no times.
class InterleavedTimer {
 public:
  InterleavedTimer(const LabBuilder& builder, const sandbox::MachineLock& lock,
                   const std::vector<Program>& programs, protocol::Watch watch,
                   std::size_t candidates = 1);

  Series time(const course::Case& timed, const StoppingRule& rule);
  // With Watch::device_time.
  DeviceSeries time_device(const course::Case& timed, std::size_t rounds);
  // Whether that program ended the last series.
  [[nodiscard]] bool has_failed(std::size_t program) const {
    return failure_ && failure_->program == program;
  }

 private:
  struct Input {
    plugin::Seed seed{};
    std::unique_ptr<plugin::Problem> problem;
  };
  using Attempts = std::map<std::size_t, CaseRun>;  // By program.

  void prepare(const course::Case& timed);
  [[nodiscard]] Input new_input(const course::Case& timed) const;
  [[nodiscard]] bool goes_on() const;
  // The running programs' attempts at a new input, less those that failed.
  Attempts round(const course::Case& timed);
  void check_answers(plugin::Problem& problem, Attempts& attempts);

  const LabBuilder* builder_;
  bool alone_;
  std::size_t candidates_;
  std::deque<Runner> runners_;
  std::vector<std::size_t> running_;
  std::vector<std::size_t> dropped_;
  std::vector<protocol::Trace> kernels_;
  Input next_;
  std::size_t first_ = 0;
  std::optional<Series::Failure> failure_;
};

}  // namespace gpulab::execution
