// Times programs against one another, alone on their device.
//
// Each round makes a new secret input and gives it to every program in turn, while the others are
// stopped. Every answer is checked. The first rounds warm up and are not counted.
#pragma once

#include <deque>

#include "execution/runner.hpp"
#include "execution/stopping_rule.hpp"
#include "sandbox/machine_lock.hpp"

namespace gpulab::execution {

struct Series {
  struct Failure {
    std::size_t program;
    CaseRun run;
    plugin::Seed seed;
  };

  std::vector<std::vector<double>> seconds;  // By program, then round.
  // The same for whole calls. It differs if the case counts only the time in kernels.
  std::vector<std::vector<double>> call_seconds;
  std::size_t array_bytes = 0;           // Of one call's inputs and outputs.
  std::optional<Failure> failure;        // A failure ends the series.
  std::vector<protocol::Trace> kernels;  // By program: those that it launched.
  bool machine_was_busy = false;         // Other programs used its cores, or kept the machine lock.
};

// What the interposer must watch while that case is timed.
protocol::Watch watch_for_timing(const LabBuilder& builder, const course::Case& timed);

// The first program is the submission, and the others are references.
Series time_programs(const LabBuilder& builder, const std::vector<Program>& programs,
                     const course::Case& timed, const StoppingRule& rule);

using DeviceTimes = std::vector<std::optional<DeviceTime>>;

struct DeviceSeries {
  DeviceTimes times;     // By program.
  std::string obstacle;  // Why the references have no times, if that is known.
};

// The median kernel and copy times of each program. They come from a separate series, because
// tracing slows a call a little. A program has none if its device reports no times. The submission
// has none if it keeps failing, and no program has any if a reference fails.
DeviceSeries measure_device_times(const LabBuilder& builder, const std::vector<Program>& programs,
                                  const course::Case& timed, std::size_t rounds);

// `submissions` is for those that have just been timed on the same case.
enum class Traced : bool { all, submissions };

// The timer that the two functions above use. Starting a device is slow, so one timer may serve
// several cases. Time the largest case first, because the first case's arrays are the ones that get
// pinned.
//
// The first programs are submissions, and the others are references. A submission leaves the series
// when it has been timed enough. If there are several submissions, one that fails just drops out,
// and has no times.
class InterleavedTimer {
 public:
  InterleavedTimer(const LabBuilder& builder, const Turn& turn,
                   const std::vector<Program>& programs, protocol::Watch watch,
                   std::size_t candidates = 1);

  Series time(const course::Case& timed, StoppingRule rule);
  // Tracing slows a process for good, so time() cannot be used on these programs afterwards.
  DeviceSeries time_device(const course::Case& timed, std::size_t rounds,
                           Traced traced = Traced::all);
  // The references' processes go on running.
  void replace_submissions(std::span<const Program> programs);
  // Whether that program's failure ended the last series.
  [[nodiscard]] bool has_failed(std::size_t program) const {
    return failure_ && failure_->program == program;
  }

 private:
  struct Input {
    plugin::Seed seed{};
    std::unique_ptr<plugin::Problem> problem;
  };
  using CaseRuns = std::map<std::size_t, CaseRun>;  // By program.

  // The first `count` programs take part in the rounds that follow.
  void prepare(const course::Case& timed, std::size_t count);
  [[nodiscard]] Input new_input(const course::Case& timed) const;
  [[nodiscard]] bool goes_on() const;
  // Runs each remaining program on a new input. The result leaves out the programs that failed.
  CaseRuns round(const course::Case& timed);
  [[nodiscard]] double seconds_of(std::size_t program, const CaseRun& run,
                                  const course::Case& timed) const;
  void check_answers(plugin::Problem& problem, CaseRuns& attempts);

  const LabBuilder* builder_;
  const Turn* turn_;
  protocol::Watch watch_;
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
