#include "trial/runner.hpp"

#include "trial/driven_session.hpp"
#include "trial/whole_session.hpp"

namespace gpulab::trial {

Attempt Runner::attempt(const course::Case& of, plugin::Seed seed) {
  return attempt(*rig_->problems().make(of, seed), of);
}

Attempt Runner::attempt(plugin::Problem& problem, const course::Case& of) {
  await_setup();
  load(problem);
  Attempt attempt = call(of);
  judge(attempt, problem);
  return attempt;
}

Attempt Runner::run(const plugin::Problem& problem, const course::Case& of) {
  await_setup();
  load(problem);
  Attempt attempt = call(of);
  if (session_) attempt.outputs = session_->unload();
  return attempt;
}

void Runner::start() {
  if (session_) return;
  if (rig_->assignment().program) {
    session_ = std::make_unique<WholeSession>(*rig_, program_, plan_);
  } else {
    session_ = std::make_unique<DrivenSession>(*rig_, program_, plan_);
  }
}

void Runner::await_setup() {
  start();
  if (session_ && !setup_) setup_ = session_->await_setup();
}

void Runner::load(const plugin::Problem& problem) {
  if (session_) session_->load(problem);
}

Attempt Runner::call(const course::Case& of) {
  if (!session_ || !setup_) throw std::logic_error("a call came before its setup");
  Attempt attempt{.phase = protocol::Phase::setup, .step = *setup_};
  session_->set_budget(of);
  if (attempt.step.succeeded()) attempt = {.step = session_->call(of.size)};
  attempt.record = session_->take_record();
  if (!attempt.step.succeeded()) end_session();
  return attempt;
}

bool Runner::has_output(const plugin::Arrays& outputs) const {
  return session_ && session_->holds(outputs);
}

plugin::Arrays Runner::judge(Attempt& called, plugin::Problem& problem) {
  if (!session_) return {};
  called.outputs = session_->unload();
  plugin::Arrays arrays = std::exchange(called.outputs.arrays, {});
  called.mismatch = problem.check(arrays);
  if (called.mismatch) {
    // The simulator does queued work only when it is waited for.
    called.outputs.changed_late |= called.record.profile().work_left;
    end_session();
  }
  return arrays;
}

std::optional<Attempt> Runner::finish() {
  if (!session_) return std::nullopt;
  Attempt attempt{protocol::Phase::teardown, session_->teardown()};
  attempt.record = session_->take_record();
  end_session();
  return attempt;
}

const Program& Runner::warmed_program() {
  end_session();
  return program_;
}

void Runner::end_session() {
  if (!session_) return;
  FileSet kernels = session_->take_kernel_cache();
  session_.reset();
  setup_.reset();
  // Only a back end that needs it may carry files from one process to the next.
  if (rig_->backend().keeps_cache) replace_kernel_cache(program_.files, std::move(kernels));
}

}  // namespace gpulab::trial
