// One process of a built program, taken through setup(), calls and teardown().
//
// Between these the process is stopped. So it cannot see an input before the clock starts, cannot
// go on working after it stops, and takes no core from another program that is being timed.
#pragma once

#include "protocol/trace.hpp"
#include "trial/exchange.hpp"
#include "trial/instruments.hpp"
#include "trial/rig.hpp"

namespace gpulab::trial {

// What one of those steps came to.
struct Step {
  std::optional<protocol::Ending> ending;  // If the process is over.
  int returned = 0;
  double seconds = 0;  // By the grader's clock.
  protocol::Budget budget;

  [[nodiscard]] bool succeeded() const { return !ending && returned == 0; }
};

class Session {
 public:
  // Starts the process, and its setup(). Any plan but Watch::calls makes this a timing run.
  Session(const Rig& rig, const Program& program, protocol::Plan plan);

  Step await_setup();
  void load(const plugin::Problem& problem) { request_ = exchange_.load(problem); }
  Step call(course::SizeClass size);  // On what was loaded.
  Step teardown();                    // Runs until the process has ended.

  [[nodiscard]] const Exchange& exchange() const { return exchange_; }
  Record take_record();  // Since the last one.

  // Ends the process, and returns the kernels that it has compiled.
  FileSet take_kernel_cache();

 private:
  // Sets the limits of the next step, and returns them as the manifest states them.
  protocol::Budget allow(double seconds, course::SizeClass size);
  [[nodiscard]] std::optional<protocol::Ending> ending() const;
  Step await_reply(Step step);

  const Rig* rig_;
  protocol::Plan plan_;
  Flavour flavour_;
  Timed timed_;
  Descriptor plan_file_;
  protocol::Budget setup_budget_;
  protocol::Budget backstop_;  // What the supervisor enforces.
  Exchange exchange_;
  protocol::Request request_;
  Descriptor requests_;
  Descriptor trace_ = memory_log();
  std::unique_ptr<sandbox::Process> process_;
  std::uint64_t output_taken_ = 0;
  std::uint64_t trace_taken_ = 0;
};

}  // namespace gpulab::trial
