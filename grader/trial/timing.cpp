#include "trial/timing.hpp"

#include <chrono>
#include <ranges>

#include "support/hash.hpp"

namespace gpulab::trial {
namespace {

using Clock = std::chrono::steady_clock;

bool is_enough(const Series& series, const StoppingRule& rule, Clock::duration spent) {
  const std::size_t rounds = series.seconds[0].size();
  const bool out_of_time = rounds >= 3 && spent > std::chrono::duration<double>(rule.most_seconds);
  if (rounds >= rule.most_rounds || out_of_time) return true;
  return rounds >= rule.least_rounds &&
         estimate_ratio(series.seconds[0], series.seconds.at(1)).relative_half_width() <=
             rule.tight;
}

}  // namespace

Relay::Relay(const Rig& rig, const std::vector<Program>& programs, protocol::Watch watch)
    : rig_(&rig) {
  for (const Program& program : programs) {
    runners_.emplace_back(rig, program, protocol::Plan{watch}).start();
  }
  // The first may be a student's, and slow to start: the others must not run out of time meanwhile.
  for (Runner& runner : runners_ | std::views::reverse) runner.await_setup();
}

std::vector<Attempt> Relay::round(const course::Case& timed) {
  if (failure_) return {};
  const auto problem = rig_->problems().make(timed, plugin::Seed{random_number()});
  std::vector<Attempt> attempts(runners_.size());
  ++first_;  // Nobody always goes first.
  for (std::size_t turn = 0; turn < runners_.size(); ++turn) {
    const std::size_t i = (first_ + turn) % runners_.size();
    attempts[i] = runners_[i].attempt(*problem, timed.size);
    if (attempts[i].passed()) continue;
    failure_ = {i, std::move(attempts[i])};
    return {};
  }
  return attempts;
}

Series Relay::time(const course::Case& timed, const StoppingRule& rule) {
  rig_->workshop().progress("Timing " + timed.shape.text());
  failure_.reset();
  Series series{.seconds = std::vector<std::vector<double>>(runners_.size()),
                .alone = lock_.held()};
  round(timed);
  round(timed);
  for (const auto start = Clock::now();
       !failure_ && !is_enough(series, rule, Clock::now() - start);) {
    const std::vector<Attempt> attempts = round(timed);
    for (std::size_t i = 0; i < attempts.size(); ++i) {
      series.seconds[i].push_back(attempts[i].step.seconds);
    }
  }
  series.failure = failure_;
  return series;
}

DeviceTimes Relay::time_device(const course::Case& timed, std::size_t rounds) {
  rig_->workshop().progress("Timing kernels and copies");
  failure_.reset();
  round(timed);  // It warms up, and includes what setup() ran.

  std::vector<std::map<protocol::EventKind, std::vector<double>>> seconds(runners_.size());
  for (; rounds > 0; --rounds) {
    const std::vector<Attempt> attempts = round(timed);
    for (std::size_t i = 0; i < attempts.size(); ++i) {
      for (const protocol::Event& event : attempts[i].record.trace) {
        seconds[i][event.kind].push_back(static_cast<double>(event.value) / 1e9);
      }
    }
  }
  DeviceTimes times(runners_.size());
  for (std::size_t i = 0; i < times.size() && !failure_; ++i) {
    if (!seconds[i].contains(protocol::EventKind::kernel_time)) continue;
    times[i] = {estimate_median(seconds[i][protocol::EventKind::kernel_time]).median,
                estimate_median(seconds[i][protocol::EventKind::copy_time]).median};
  }
  return times;
}

Series time_programs(const Rig& rig, const std::vector<Program>& programs,
                     const course::Case& timed, const StoppingRule& rule) {
  return Relay(rig, programs, protocol::Watch::nothing).time(timed, rule);
}

DeviceTimes measure_device_times(const Rig& rig, const std::vector<Program>& programs,
                                 const course::Case& timed, std::size_t rounds) {
  if (!rig.backend().offloads) return DeviceTimes(programs.size());
  return Relay(rig, programs, protocol::Watch::device_time).time_device(timed, rounds);
}

}  // namespace gpulab::trial
