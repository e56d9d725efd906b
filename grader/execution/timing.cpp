#include "execution/timing.hpp"

#include <fmt/format.h>

#include <chrono>
#include <numeric>
#include <ranges>

#include "execution/cores.hpp"
#include "support/affinity.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"

namespace gpulab::execution {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Tests the cores between rounds, while every timed program is stopped.
class CoreMonitor {
 public:
  explicit CoreMonitor(unsigned cores) : cores_(cores) { test(); }

  void test_if_due() {
    if (seconds_since(last_) > 0.5) test();
  }

  void test() {
    ++tests_;
    if (is_any_core_busy(cores_)) ++busy_;
    last_ = Clock::now();
  }

  // A few disturbed rounds do not move a median.
  [[nodiscard]] bool was_busy() const { return 4 * busy_ > tests_; }

 private:
  unsigned cores_;
  unsigned tests_ = 0;
  unsigned busy_ = 0;
  Clock::time_point last_;
};

}  // namespace

InterleavedTimer::InterleavedTimer(const LabBuilder& builder, const Turn& turn,
                                   const std::vector<Program>& programs, protocol::Watch watch,
                                   std::size_t candidates)
    : builder_(&builder),
      turn_(&turn),
      watch_(watch),
      candidates_(candidates),
      kernels_(programs.size()) {
  for (const Program& program : programs)
    runners_.emplace_back(turn, builder, program, protocol::Plan{watch});
}

void InterleavedTimer::replace_submissions(std::span<const Program> programs) {
  for (; candidates_ > 0; --candidates_) runners_.pop_front();
  for (const Program& program : programs | std::views::reverse)
    runners_.emplace_front(*turn_, *builder_, program, protocol::Plan{watch_});
  candidates_ = programs.size();
  kernels_.assign(runners_.size(), {});
}

void InterleavedTimer::prepare(const course::Case& timed, std::size_t count) {
  failure_.reset();
  dropped_.clear();
  running_.resize(count);
  std::iota(running_.begin(), running_.end(), 0);
  for (const std::size_t i : running_) runners_[i].start();
  auto making = std::async(std::launch::async, [&] { return new_input(timed); });
  // Wait for the references first. A wait for a slow submission would count against their time
  // limits.
  for (const std::size_t i : running_ | std::views::reverse) runners_[i].await_setup();
  next_ = making.get();
}

InterleavedTimer::Input InterleavedTimer::new_input(const course::Case& timed) const {
  const plugin::Seed seed{random_number()};
  return {seed, builder_->problems().make(timed, seed)};
}

bool InterleavedTimer::goes_on() const {
  return !failure_ && !running_.empty() && (candidates_ == 0 || running_.front() < candidates_);
}

// Copying and checking take far longer than a GPU does. So they are done on all cores, but never
// while a call is on the clock.
InterleavedTimer::CaseRuns InterleavedTimer::round(const course::Case& timed) {
  if (!goes_on()) return {};
  const Input input = std::move(next_);
  parallel_for(running_.size(), available_cores(),
               [&](std::size_t i) { runners_[running_[i]].load(*input.problem); });
  CaseRuns attempts;
  ++first_;  // A different program goes first in each round.
  for (std::size_t place = 0; place < running_.size(); ++place) {
    const std::size_t i = running_[(first_ + place) % running_.size()];
    attempts[i] = runners_[i].call(timed);
  }
  for (const auto& [i, attempt] : attempts) {
    std::ranges::copy_if(
        attempt.log.trace, std::back_inserter(kernels_[i]),
        [](const protocol::Event& event) { return event.kind == protocol::EventKind::kernel; });
  }
  auto making = std::async(std::launch::async, [&] { return new_input(timed); });
  check_answers(*input.problem, attempts);
  next_ = making.get();

  for (auto& [i, attempt] : attempts) {
    if (attempt.passed()) continue;
    if (candidates_ == 1 || i >= candidates_) {
      failure_ = {i, std::move(attempt), input.seed};
      return {};
    }
    std::erase(running_, i);
    dropped_.push_back(i);
  }
  for (const std::size_t i : dropped_) attempts.erase(i);
  return attempts;
}

// An answer that equals a right answer, byte for byte, needs no check of its own.
void InterleavedTimer::check_answers(plugin::Problem& problem, CaseRuns& attempts) {
  const std::size_t last = running_.back();
  const plugin::Arrays right = runners_[last].judge(attempts[last], problem);
  std::vector<std::atomic<bool>> same(running_.size() - 1);
  if (attempts[last].passed()) {
    parallel_for(same.size(), available_cores(),
                 [&](std::size_t i) { same[i] = runners_[running_[i]].has_output(right); });
  }
  for (std::size_t i = 0; i < same.size(); ++i) {
    if (!same[i]) runners_[running_[i]].judge(attempts[running_[i]], problem);
  }
}

// A submission that reports no kernel times is charged for its whole call.
double InterleavedTimer::seconds_of(std::size_t program, const CaseRun& run,
                                    const course::Case& timed) const {
  if (!builder_->times_kernels(timed)) return run.step.seconds;
  if (const protocol::Event* kernels = run.event(protocol::EventKind::kernel_time))
    return static_cast<double>(std::max<std::uint64_t>(kernels->value, 1)) / 1e9;
  if (program < candidates_) return run.step.seconds;
  const protocol::Event* untraced = run.event(protocol::EventKind::untraced);
  throw GraderError(
      fmt::format("This lab times only the kernels, but {} gives no kernel times here. {}",
                  builder_->backend().title, untraced != nullptr ? untraced->text : ""));
}

Series InterleavedTimer::time(const course::Case& timed, StoppingRule rule) {
  // Such a call's time hardly varies, and its input takes a thousand times as long to make and
  // check.
  if (builder_->has_arrays_on_device())
    rule.least_rounds = std::min<std::size_t>(rule.least_rounds, 7);
  builder_->host().progress("Timing " + timed.shape.text());
  prepare(timed, runners_.size());
  round(timed);
  round(timed);
  Series series{.seconds = std::vector<std::vector<double>>(runners_.size())};
  series.call_seconds = series.seconds;
  series.array_bytes = next_.problem->total_bytes();
  CoreMonitor monitor(builder_->toolchain().cores());
  const auto of_references = std::span(series.seconds).subspan(candidates_);
  std::vector<double> own_calls(candidates_);
  double overhead = 0;  // Each submission's share of the time that is not in submissions' calls.
  for (const auto start = Clock::now(); goes_on();) {
    monitor.test_if_due();
    const auto round_start = Clock::now();
    double in_calls = 0;
    double present = 0;
    for (const auto& [i, attempt] : round(timed)) {
      series.seconds[i].push_back(seconds_of(i, attempt, timed));
      series.call_seconds[i].push_back(attempt.step.seconds);
      if (i >= candidates_) continue;
      own_calls[i] += attempt.step.seconds;
      in_calls += attempt.step.seconds;
      ++present;
    }
    overhead += (seconds_since(round_start) - in_calls) / std::max(present, 1.0);
    std::erase_if(running_, [&](std::size_t i) {
      return i < candidates_ && rule.stops(series.seconds[i], of_references,
                                           own_calls[i] + overhead, seconds_since(start));
    });
  }
  for (const std::size_t i : dropped_) series.seconds[i].clear();
  monitor.test();
  series.failure = failure_;
  series.kernels = kernels_;
  series.machine_was_busy = !turn_->held() || monitor.was_busy();
  return series;
}

DeviceSeries InterleavedTimer::time_device(const course::Case& timed, std::size_t rounds,
                                           Traced traced) {
  builder_->host().progress("Timing kernels and copies");
  const std::size_t count = traced == Traced::all ? runners_.size() : candidates_;
  for (std::size_t i = 0; i < count; ++i) runners_[i].watch_device_time();
  prepare(timed, count);
  // A new process's first round warms up, and includes the kernels of setup().
  if (traced == Traced::all || !builder_->backend().traces_late) round(timed);

  std::vector<std::map<protocol::EventKind, std::vector<double>>> seconds(runners_.size());
  std::string obstacle;
  for (; rounds > 0; --rounds) {
    for (const auto& [i, attempt] : round(timed)) {
      for (const protocol::Event& event : attempt.log.trace) {
        if (event.kind == protocol::EventKind::untraced && i >= candidates_) obstacle = event.text;
        seconds[i][event.kind].push_back(static_cast<double>(event.value) / 1e9);
      }
      const auto kernels = seconds[i].find(protocol::EventKind::kernel_time);
      if (traced == Traced::submissions && kernels != seconds[i].end() &&
          kernels->second.back() > slow_call_seconds)
        std::erase(running_, i);
    }
  }
  for (const std::size_t i : dropped_) seconds[i].clear();
  DeviceTimes times(runners_.size());
  for (std::size_t i = 0; i < times.size() && !failure_; ++i) {
    if (!seconds[i].contains(protocol::EventKind::kernel_time)) continue;
    times[i] = {median_interval(seconds[i][protocol::EventKind::kernel_time]).median,
                median_interval(seconds[i][protocol::EventKind::copy_time]).median};
  }
  if (failure_) obstacle = "a reference failed while it was traced";
  return {times, obstacle};
}

protocol::Watch watch_for_timing(const LabBuilder& builder, const course::Case& timed) {
  return builder.times_kernels(timed) ? protocol::Watch::device_time : protocol::Watch::nothing;
}

Series time_programs(const LabBuilder& builder, const std::vector<Program>& programs,
                     const course::Case& timed, const StoppingRule& rule) {
  const Turn turn = builder.host().wait_for_turn(sandbox::Use::alone);
  const QuietCores quiet(builder.toolchain().cores(), rule.patience);
  return InterleavedTimer(builder, turn, programs, watch_for_timing(builder, timed))
      .time(timed, rule);
}

DeviceSeries measure_device_times(const LabBuilder& builder, const std::vector<Program>& programs,
                                  const course::Case& timed, std::size_t rounds) {
  if (!builder.backend().offloads) return {DeviceTimes(programs.size())};
  const Turn turn = builder.host().wait_for_turn(sandbox::Use::alone);
  const auto measure = [&](const std::vector<Program>& some) {
    InterleavedTimer timer(builder, turn, some, protocol::Watch::device_time);
    DeviceSeries series = timer.time_device(timed, rounds);
    return std::pair(std::move(series), timer.has_failed(0));
  };
  for (int tries = 0; tries < 2; ++tries) {
    if (auto [series, failed] = measure(programs); !failed || programs.size() == 1) return series;
  }
  DeviceSeries others = measure({programs.begin() + 1, programs.end()}).first;
  others.times.insert(others.times.begin(), std::nullopt);
  return others;
}

}  // namespace gpulab::execution
