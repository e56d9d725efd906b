// Runs a program on test cases, and checks its answers.
//
// Starting a device is slow, so one process is reused for as long as its cases pass. After any
// failure the next case gets a new process, so a crash costs only its own case.
#pragma once

#include "execution/session.hpp"

namespace gpulab::execution {

struct CaseRun {
  protocol::Phase phase = protocol::Phase::call;  // The phase that `step` describes.
  StepOutcome step;
  RunLog log;  // Includes setup()'s log, if this was the process's first case.
  std::optional<std::string> mismatch;
  Outputs outputs;  // The arrays are kept only by Runner::run.

  [[nodiscard]] bool passed() const { return step.succeeded() && !mismatch; }
  [[nodiscard]] bool ended_by(protocol::Cause cause) const {
    return step.ending && step.ending->cause == cause;
  }
  [[nodiscard]] const protocol::Event* event(protocol::EventKind kind) const {
    return find_event(log.trace, kind);
  }
  // With Watch::calls: whether the call returned, but some of its events did not arrive. For a
  // whole program, the sign is that its destructors never reported.
  [[nodiscard]] bool lacks_report() const {
    return step.succeeded() && event(protocol::EventKind::call_ended) == nullptr &&
           (!step.is_whole_run || event(protocol::EventKind::finished) == nullptr);
  }
  [[nodiscard]] bool saw(protocol::DefectKind kind) const {
    return log.defect_report(kind).has_value();
  }
};

class Runner {
 public:
  // Waits for a turn on the machine, and keeps it for as long as the runner lives.
  Runner(const LabBuilder& builder, Program program, protocol::Plan plan = {},
         sandbox::Use use = sandbox::Use::shared)
      : own_turn_(builder.host().wait_for_turn(use)),
        builder_(&builder),
        program_(std::move(program)),
        plan_(std::move(plan)) {}
  // For several runners that share the caller's turn.
  Runner(const Turn& /*held*/, const LabBuilder& builder, Program program, protocol::Plan plan = {})
      : builder_(&builder), program_(std::move(program)), plan_(std::move(plan)) {}

  CaseRun attempt(const course::Case& test_case, plugin::Seed seed);
  CaseRun attempt(plugin::Problem& problem, const course::Case& test_case);

  // Returns the outputs without checking them.
  CaseRun run(const plugin::Problem& problem, const course::Case& test_case);

  // The steps of attempt(), for a caller that takes several programs through them together. Other
  // threads may call load() and has_output().
  void start();
  void await_setup();
  void load(const plugin::Problem& problem);
  CaseRun call(const course::Case& test_case);
  [[nodiscard]] bool has_output(const plugin::Arrays& outputs) const;
  plugin::Arrays judge(CaseRun& called, plugin::Problem& problem);  // Returns the outputs.

  // Changes the plan from Watch::nothing to Watch::device_time. That may take a new process.
  void watch_device_time();

  // Has the process run teardown() and exit. Nothing if no process is running.
  std::optional<CaseRun> finish();

  // The program, with the kernels that it has compiled so far. Call this only on a runner that has
  // seen no secret input. Otherwise the program could carry a secret into a run whose output is
  // shown.
  const Program& warmed_program();

 private:
  CaseRun load_and_call(const plugin::Problem& problem, const course::Case& test_case);
  void end_session();

  std::optional<Turn> own_turn_;
  const LabBuilder* builder_;
  Program program_;
  protocol::Plan plan_;
  std::unique_ptr<Session> session_;
  std::optional<StepOutcome> setup_;  // The outcome of setup(), once it has been awaited.
};

}  // namespace gpulab::execution
