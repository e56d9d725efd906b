// Times programs against one another, alone on the machine.
//
// Each round makes a new secret input and gives it to every program in turn, while the others are
// stopped. Every answer is checked. The first rounds warm up and are not counted.
#pragma once

#include <deque>

#include "sandbox/machine_lock.hpp"
#include "trial/runner.hpp"
#include "trial/statistics.hpp"

namespace gpulab::trial {

struct StoppingRule {
  std::size_t least_rounds = 21;
  std::size_t most_rounds = 201;
  double most_seconds = 12;  // Then three rounds are enough.
  double tight = 0.01;  // Half the width of the interval for the first program over the second.
};

struct Series {
  struct Failure {
    std::size_t program;
    Attempt attempt;
  };

  std::vector<std::vector<double>> seconds;  // By program, then round.
  std::optional<Failure> failure;            // It ends the series.
  bool alone = true;                         // False if the machine lock could not be had.
};

Series time_programs(const Rig& rig, const std::vector<Program>& programs,
                     const course::Case& timed, const StoppingRule& rule);

struct DeviceTime {
  double kernel_seconds = 0;
  double copy_seconds = 0;
};

using DeviceTimes = std::vector<std::optional<DeviceTime>>;

// Medians for each program, from a series of their own, because tracing slows a call a little.
// Nothing for a program whose device reports no times, and nothing for any if one of them fails.
DeviceTimes measure_device_times(const Rig& rig, const std::vector<Program>& programs,
                                 const course::Case& timed, std::size_t rounds);

// What those two use. Starting a device is slow, so one may serve for several cases: the largest
// first, since its arrays are the ones that get pinned. It holds the machine lock.
class Relay {
 public:
  Relay(const Rig& rig, const std::vector<Program>& programs, protocol::Watch watch);

  Series time(const course::Case& timed, const StoppingRule& rule);
  DeviceTimes time_device(const course::Case& timed,
                          std::size_t rounds);  // With Watch::device_time.

 private:
  // Every program's attempt at a new input; none once a program has failed.
  std::vector<Attempt> round(const course::Case& timed);

  sandbox::MachineLock lock_{sandbox::Use::alone};
  const Rig* rig_;
  std::deque<Runner> runners_;
  std::size_t first_ = 0;
  std::optional<Series::Failure> failure_;
};

}  // namespace gpulab::trial
