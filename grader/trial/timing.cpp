#include "trial/timing.hpp"

#include <chrono>
#include <deque>

#include "sandbox/machine_lock.hpp"
#include "support/hash.hpp"

namespace gpulab::trial {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t warm_up_rounds = 2;

bool is_enough(const Series& series, const StoppingRule& rule, Clock::duration spent) {
  const std::size_t rounds = series.seconds[0].size();
  if (rounds >= rule.most_rounds ||
      (rounds >= 3 && spent > std::chrono::duration<double>(rule.most_seconds)))
    return true;
  return rounds >= rule.least_rounds &&
         estimate_ratio(series.seconds[0], series.seconds.at(1)).relative_half_width() <=
             rule.tight;
}

}  // namespace

Series time_programs(const Rig& rig, const std::vector<Program>& programs,
                     const course::Case& timed, const StoppingRule& rule) {
  rig.workshop().progress("Timing " + timed.shape.text());
  const sandbox::MachineLock lock(sandbox::Use::alone);
  Series series{.seconds = std::vector<std::vector<double>>(programs.size()), .alone = lock.held()};
  std::deque<Runner> runners;
  for (const Program& program : programs)
    runners.emplace_back(rig, program, protocol::Plan{.watch = protocol::Watch::nothing});

  Clock::time_point start;
  for (std::size_t round = 0;
       round <= warm_up_rounds || !is_enough(series, rule, Clock::now() - start); ++round) {
    if (round == warm_up_rounds) start = Clock::now();
    const auto problem = rig.problems().make(timed, plugin::Seed{random_number()});
    for (std::size_t turn = 0; turn < runners.size(); ++turn) {
      const std::size_t i = (round + turn) % runners.size();  // Nobody always goes first.
      Attempt attempt = runners[i].attempt(*problem, timed.size);
      if (!attempt.passed()) {
        series.failure = {i, std::move(attempt)};
        return series;
      }
      if (round >= warm_up_rounds) series.seconds[i].push_back(attempt.step.seconds);
    }
  }
  return series;
}

std::optional<DeviceTime> measure_device_time(const Rig& rig, const Program& program,
                                              const course::Case& timed, int calls) {
  const sandbox::MachineLock lock(sandbox::Use::alone);
  Runner runner(rig, program, {.watch = protocol::Watch::device_time});
  std::vector<double> kernel_seconds;
  std::vector<double> copy_seconds;
  for (int call = 0; call <= calls; ++call) {
    const Attempt attempt = runner.attempt(timed, plugin::Seed{random_number()});
    const protocol::Event* kernels = attempt.event(protocol::EventKind::kernel_time);
    const protocol::Event* copies = attempt.event(protocol::EventKind::copy_time);
    if (!attempt.passed()) return std::nullopt;
    if (call == 0) continue;  // It warms up, and includes what setup() ran.
    if (kernels == nullptr || copies == nullptr) return std::nullopt;
    kernel_seconds.push_back(static_cast<double>(kernels->value) / 1e9);
    copy_seconds.push_back(static_cast<double>(copies->value) / 1e9);
  }
  return DeviceTime{estimate_median(kernel_seconds).median, estimate_median(copy_seconds).median};
}

}  // namespace gpulab::trial
