#include "execution/runner.hpp"

#include "execution/function_session.hpp"
#include "execution/whole_program_session.hpp"
#include "support/errors.hpp"

namespace gpulab::execution {

CaseRun Runner::attempt(const course::Case& test_case, plugin::Seed seed) {
  const std::shared_ptr<SharedProblem> shared = builder_->problem_cache().get(test_case, seed);
  CaseRun attempt = load_and_call(*shared->problem, test_case);
  const std::scoped_lock lock(shared->mutex);
  judge(attempt, *shared->problem);
  return attempt;
}

CaseRun Runner::attempt(plugin::Problem& problem, const course::Case& test_case) {
  CaseRun attempt = load_and_call(problem, test_case);
  judge(attempt, problem);
  return attempt;
}

CaseRun Runner::run(const plugin::Problem& problem, const course::Case& test_case) {
  CaseRun attempt = load_and_call(problem, test_case);
  if (session_) attempt.outputs = session_->unload();
  return attempt;
}

CaseRun Runner::load_and_call(const plugin::Problem& problem, const course::Case& test_case) {
  await_setup();
  load(problem);
  return call(test_case);
}

void Runner::start() {
  if (session_) return;
  if (builder_->assignment().program) {
    session_ = std::make_unique<WholeProgramSession>(*builder_, program_, plan_);
  } else {
    session_ = std::make_unique<FunctionSession>(*builder_, program_, plan_);
  }
}

void Runner::await_setup() {
  start();
  if (session_ && !setup_) setup_ = session_->await_setup();
}

void Runner::load(const plugin::Problem& problem) {
  if (session_) session_->load(problem);
}

CaseRun Runner::call(const course::Case& test_case) {
  if (builder_->host().stop.stop_requested()) throw Cancelled();
  if (!session_ || !setup_) throw std::logic_error("a call came before its setup");
  CaseRun attempt{.phase = protocol::Phase::setup, .step = *setup_};
  session_->set_budget(test_case);
  if (attempt.step.succeeded()) attempt = {.step = session_->call(test_case.size)};
  attempt.log = session_->take_log();
  if (!attempt.step.succeeded()) end_session();
  return attempt;
}

bool Runner::has_output(const plugin::Arrays& outputs) const {
  return session_ && session_->holds(outputs);
}

plugin::Arrays Runner::judge(CaseRun& called, plugin::Problem& problem) {
  if (!session_) return {};
  called.outputs = session_->unload();
  plugin::Arrays arrays = std::exchange(called.outputs.arrays, {});
  called.mismatch = problem.check(arrays);
  if (called.mismatch) {
    // The simulator does queued work only when it is waited for.
    called.outputs.changed_late |=
        called.log.profile().work_left || called.event(protocol::EventKind::late_work) != nullptr;
    end_session();
  }
  return arrays;
}

void Runner::watch_device_time() {
  if (std::exchange(plan_.watch, protocol::Watch::device_time) == protocol::Watch::device_time)
    return;
  if (!builder_->backend().traces_late) end_session();
  if (session_) session_->watch_device_time();
}

std::optional<CaseRun> Runner::finish() {
  if (!session_) return std::nullopt;
  CaseRun attempt{protocol::Phase::teardown, session_->teardown()};
  attempt.log = session_->take_log();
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
  // Only a back end that needs it may carry files from one process to the next. A profiler leaves
  // its report among them.
  if (builder_->backend().keeps_cache || !program_.profiler.empty())
    replace_kernel_cache(program_.files, std::move(kernels));
}

}  // namespace gpulab::execution
