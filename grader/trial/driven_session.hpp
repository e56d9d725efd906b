// One process of a program with the driver, taken through setup(), calls and teardown().
//
// Between these the process is stopped. So it cannot see an input before the clock starts, cannot
// go on working after it stops, and takes no core from another program that is being timed. If it
// gets itself going all the same, the whole of that wait is on its clock.
#pragma once

#include <chrono>

#include "trial/session.hpp"

namespace gpulab::trial {

class DrivenSession : public Session {
 public:
  // Starts the process, and its setup().
  DrivenSession(const Rig& rig, const Program& program, protocol::Plan plan);

  Step await_setup() override;
  void load(const plugin::Problem& problem) override { request_ = exchange_.load(problem); }
  Step call(course::SizeClass size) override;
  Step teardown() override;

  [[nodiscard]] Outputs unload() const override { return exchange_.unload(); }
  [[nodiscard]] bool holds(const protocol::Arrays& outputs) const override {
    return exchange_.holds(outputs);
  }
  Record take_record() override;
  FileSet take_kernel_cache() override;

 private:
  using Clock = std::chrono::steady_clock;

  Step await_reply(Step step);

  protocol::Budget setup_budget_;
  Exchange exchange_;
  protocol::Request request_;
  Descriptor requests_;
  Descriptor trace_ = memory_log();
  std::unique_ptr<sandbox::Process> process_;
  Clock::time_point replied_at_;
  std::uint64_t output_taken_ = 0;
  std::uint64_t trace_taken_ = 0;
};

}  // namespace gpulab::trial
