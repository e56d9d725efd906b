// One process of a program that has the driver as its `main`: setup(), some calls, and teardown().
//
// Between these steps the process is stopped. So it cannot see an input before the clock starts,
// cannot go on working after the clock stops, and takes no core from another program that is being
// timed. If it resumes itself anyway, all the time for which it should have been stopped counts as
// its time.
#pragma once

#include <chrono>

#include "execution/session.hpp"

namespace gpulab::execution {

class FunctionSession : public Session {
 public:
  // Starts the process, and its setup().
  FunctionSession(const LabBuilder& builder, const Program& program, protocol::Plan plan);

  StepOutcome await_setup() override;
  void load(const plugin::Problem& problem) override { request_ = arrays_.load(problem); }
  StepOutcome call(course::SizeClass size) override;
  StepOutcome teardown() override;

  [[nodiscard]] Outputs unload() const override { return arrays_.unload(); }
  [[nodiscard]] bool holds(const protocol::Arrays& outputs) const override {
    return arrays_.holds(outputs);
  }
  RunLog take_log() override;
  FileSet take_kernel_cache() override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Interval {
    Clock::time_point start;
    Clock::time_point end;
  };

  static constexpr std::chrono::milliseconds longest_spin{100};

  // Starts a call for which the driver is ready, and waits until the driver says that it has ended.
  Interval time_by_signals();
  std::optional<protocol::Reply> receive();  // Nothing if the process has ended.
  StepOutcome conclude(StepOutcome step, const std::optional<protocol::Reply>& reply);

  protocol::Budget setup_budget_;
  SharedArrays arrays_;
  protocol::Request request_;
  Descriptor requests_;
  Descriptor trace_ = memory_log();
  std::unique_ptr<sandbox::Process> process_;
  Clock::time_point replied_at_;
  std::uint64_t output_taken_ = 0;
  std::uint64_t trace_taken_ = 0;
};

}  // namespace gpulab::execution
