// Runs a program on cases and checks its answers.
//
// Starting a device is slow, so one process serves for as long as all goes well. After any failure
// the next case gets a new one: a crash costs only its case.
#pragma once

#include "execution/session.hpp"

namespace gpulab::execution {

struct CaseRun {
  protocol::Phase phase = protocol::Phase::call;  // In which `step` was taken.
  StepOutcome step;
  RunLog log;  // With setup()'s, if this was the process's first case.
  std::optional<std::string> mismatch;
  Outputs outputs;  // The arrays are kept only by Runner::run.

  [[nodiscard]] bool passed() const { return step.succeeded() && !mismatch; }
  [[nodiscard]] bool ended_by(protocol::Cause cause) const {
    return step.ending && step.ending->cause == cause;
  }
  [[nodiscard]] const protocol::Event* event(protocol::EventKind kind) const {
    return find_event(log.trace, kind);
  }
  // With Watch::calls: the call returned, but its events did not all arrive. The C library may end
  // a whole program by itself, and then only its destructors tell of that.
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
  Runner(const LabBuilder& builder, Program program, protocol::Plan plan = {})
      : builder_(&builder), program_(std::move(program)), plan_(std::move(plan)) {}

  CaseRun attempt(const course::Case& test_case, plugin::Seed seed);
  CaseRun attempt(plugin::Problem& problem, const course::Case& test_case);

  // Does not check the answer, and hands it over.
  CaseRun run(const plugin::Problem& problem, const course::Case& test_case);

  // The steps of an attempt, for those who take several programs through them side by side. Other
  // threads may call load and has_output.
  void start();
  void await_setup();
  void load(const plugin::Problem& problem);
  CaseRun call(const course::Case& test_case);
  [[nodiscard]] bool has_output(const plugin::Arrays& outputs) const;
  plugin::Arrays judge(CaseRun& called, plugin::Problem& problem);  // Returns the outputs.

  // Has the process run teardown() and exit. Nothing if no process is running.
  std::optional<CaseRun> finish();

  // The program with the kernels that it has compiled so far. Take it only from a runner that has
  // seen no secret input, or the program could carry that into a run whose output is shown.
  const Program& warmed_program();

 private:
  void end_session();

  const LabBuilder* builder_;
  Program program_;
  protocol::Plan plan_;
  std::unique_ptr<Session> session_;
  std::optional<StepOutcome> setup_;  // The session's, once it has been awaited.
};

}  // namespace gpulab::execution
