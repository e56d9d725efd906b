// A running program: its start, some calls and its end, under the manifest's limits.
#pragma once

#include "execution/instruments.hpp"
#include "execution/lab_builder.hpp"
#include "execution/shared_arrays.hpp"
#include "protocol/trace.hpp"

namespace gpulab::execution {

// The outcome of one of those steps.
struct StepOutcome {
  std::optional<protocol::Ending> ending;  // Set if the process has ended.
  int returned = 0;
  double seconds = 0;  // By the grader's clock.
  protocol::Budget budget;
  bool is_whole_run = false;  // The step was a whole run of a program with its own `main`.
  bool gave_answer = true;    // False if such a program exited with 0, but wrote no answer.
  protocol::CallState state = protocol::CallState::finished;

  [[nodiscard]] bool succeeded() const { return !ending && returned == 0; }
};

class Session {
 public:
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  virtual StepOutcome await_setup() = 0;
  virtual void load(const plugin::Problem& problem) = 0;
  // Calls the solution on the loaded problem.
  virtual StepOutcome call(course::SizeClass size) = 0;
  virtual StepOutcome teardown() = 0;  // Its outcome always has an ending.

  // The outputs of the last call.
  [[nodiscard]] virtual Outputs unload() const = 0;
  [[nodiscard]] virtual bool holds(const protocol::Arrays& outputs) const = 0;

  // The calls that follow have this case's budget of instructions, and its share of the time limit.
  void set_budget(const course::Case& test_case) {
    instruction_budget_ = test_case.instruction_budget;
    time_share_ = test_case.time_share;
  }

  // For the calls that follow. See Backend::traces_late.
  void watch_device_time() { plan_.watch = protocol::Watch::device_time; }

  virtual RunLog take_log() = 0;  // What was logged since the last take_log().

  // Ends the program, and returns the kernels that it has compiled.
  virtual FileSet take_kernel_cache() = 0;

 protected:
  // Any plan but Watch::calls makes this a timing run.
  Session(const LabBuilder& builder, const Program& program, protocol::Plan plan);

  [[nodiscard]] const LabBuilder& builder() const { return *builder_; }
  [[nodiscard]] bool is_timed() const { return plan_.watch != protocol::Watch::calls; }
  [[nodiscard]] bool is_simulated() const { return plan_.simulation.on; }
  [[nodiscard]] bool is_profiled() const { return is_profiled_; }
  // The subclass adds the budget, and every descriptor but the plan's.
  sandbox::Command& command() { return command_; }

  // These set the limits of the next step, and return them as the manifest states them.
  protocol::Budget allow(double seconds, course::SizeClass size);
  protocol::Budget allow(course::SizeClass size);
  // The limits that the supervisor enforces for that step.
  [[nodiscard]] const protocol::Budget& backstop() const { return backstop_; }

  // The simulator enforces time limits with signals. This turns such a signal into the limit that
  // it stands for.
  [[nodiscard]] std::optional<protocol::Ending> as_stated(
      const std::optional<protocol::Ending>& ending) const;

 private:
  const LabBuilder* builder_;
  protocol::Plan plan_;
  BuildType build_type_;
  bool is_profiled_;
  bool has_unoptimised_kernels_;
  Descriptor plan_file_ = memory_file();
  sandbox::Command command_;
  protocol::Budget backstop_;
  std::optional<double> instruction_budget_;
  double time_share_ = 1;
};

// Kernels past a size limit are not kept.
void replace_kernel_cache(FileSet& files, FileSet kernels);

}  // namespace gpulab::execution
