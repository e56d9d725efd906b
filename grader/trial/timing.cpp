#include "trial/timing.hpp"

#include <chrono>
#include <deque>

#include "sandbox/machine_lock.hpp"
#include "support/hash.hpp"

namespace gpulab::trial {
namespace {

using Clock = std::chrono::steady_clock;

// Programs that take turns on the same inputs.
class Relay {
 public:
  Relay(const Rig& rig, const std::vector<Program>& programs, const course::Case& timed,
        protocol::Watch watch)
      : rig_(&rig), timed_(&timed) {
    for (const Program& program : programs) {
      runners_.emplace_back(rig, program, protocol::Plan{watch});
    }
  }

  [[nodiscard]] bool alone() const { return lock_.held(); }
  [[nodiscard]] const std::optional<Series::Failure>& failure() const { return failure_; }

  // Every program's attempt at a new input; none once a program has failed.
  std::vector<Attempt> round() {
    if (failure_) return {};
    const auto problem = rig_->problems().make(*timed_, plugin::Seed{random_number()});
    std::vector<Attempt> attempts(runners_.size());
    ++first_;  // Nobody always goes first.
    for (std::size_t turn = 0; turn < runners_.size(); ++turn) {
      const std::size_t i = (first_ + turn) % runners_.size();
      attempts[i] = runners_[i].attempt(*problem, timed_->size);
      if (attempts[i].passed()) continue;
      failure_ = {i, std::move(attempts[i])};
      return {};
    }
    return attempts;
  }

 private:
  sandbox::MachineLock lock_{sandbox::Use::alone};
  const Rig* rig_;
  const course::Case* timed_;
  std::deque<Runner> runners_;
  std::size_t first_ = 0;
  std::optional<Series::Failure> failure_;
};

bool is_enough(const Series& series, const StoppingRule& rule, Clock::duration spent) {
  const std::size_t rounds = series.seconds[0].size();
  const bool out_of_time = rounds >= 3 && spent > std::chrono::duration<double>(rule.most_seconds);
  if (rounds >= rule.most_rounds || out_of_time) return true;
  return rounds >= rule.least_rounds &&
         estimate_ratio(series.seconds[0], series.seconds.at(1)).relative_half_width() <=
             rule.tight;
}

}  // namespace

Series time_programs(const Rig& rig, const std::vector<Program>& programs,
                     const course::Case& timed, const StoppingRule& rule) {
  rig.workshop().progress("Timing " + timed.shape.text());
  Relay relay(rig, programs, timed, protocol::Watch::nothing);
  Series series{.seconds = std::vector<std::vector<double>>(programs.size()),
                .alone = relay.alone()};
  relay.round();
  relay.round();
  for (const auto start = Clock::now();
       !relay.failure() && !is_enough(series, rule, Clock::now() - start);) {
    const std::vector<Attempt> attempts = relay.round();
    for (std::size_t i = 0; i < attempts.size(); ++i) {
      series.seconds[i].push_back(attempts[i].step.seconds);
    }
  }
  series.failure = relay.failure();
  return series;
}

std::vector<std::optional<DeviceTime>> measure_device_times(const Rig& rig,
                                                            const std::vector<Program>& programs,
                                                            const course::Case& timed,
                                                            std::size_t rounds) {
  std::vector<std::optional<DeviceTime>> times(programs.size());
  if (!rig.backend().offloads) return times;
  rig.workshop().progress("Timing kernels and copies");
  Relay relay(rig, programs, timed, protocol::Watch::device_time);
  relay.round();  // It warms up, and includes what setup() ran.

  std::vector<std::map<protocol::EventKind, std::vector<double>>> seconds(programs.size());
  for (; rounds > 0; --rounds) {
    const std::vector<Attempt> attempts = relay.round();
    for (std::size_t i = 0; i < attempts.size(); ++i) {
      for (const protocol::Event& event : attempts[i].record.trace) {
        seconds[i][event.kind].push_back(static_cast<double>(event.value) / 1e9);
      }
    }
  }
  for (std::size_t i = 0; i < programs.size() && !relay.failure(); ++i) {
    if (!seconds[i].contains(protocol::EventKind::kernel_time)) continue;
    times[i] = {estimate_median(seconds[i][protocol::EventKind::kernel_time]).median,
                estimate_median(seconds[i][protocol::EventKind::copy_time]).median};
  }
  return times;
}

}  // namespace gpulab::trial
