#include "trial/runner.hpp"

namespace gpulab::trial {

Attempt Runner::attempt(const course::Case& of, plugin::Seed seed) {
  return attempt(*rig_->problems().make(of, seed), of.size);
}

Attempt Runner::attempt(plugin::Problem& problem, course::SizeClass size) {
  Attempt attempt = run(problem, size);
  if (attempt.step.succeeded()) attempt.mismatch = problem.check(attempt.outputs.arrays);
  attempt.outputs.arrays.clear();
  // The simulator does queued work only when it is waited for.
  if (attempt.mismatch) attempt.outputs.changed_late |= attempt.record.profile().work_left;
  if (attempt.mismatch) end_session();
  return attempt;
}

void Runner::start() {
  if (!session_) session_.emplace(*rig_, program_, plan_);
}

void Runner::await_setup() {
  start();
  if (!setup_) setup_ = session_->await_setup();
}

Attempt Runner::run(const plugin::Problem& problem, course::SizeClass size) {
  await_setup();
  Attempt attempt{.phase = protocol::Phase::setup, .step = setup_.value_or(Step{})};
  if (attempt.step.succeeded()) attempt = {.step = session_->call(problem, size)};
  attempt.record = session_->take_record();
  if (attempt.step.succeeded()) {
    attempt.outputs = session_->outputs();
  } else {
    end_session();
  }
  return attempt;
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
  if (!rig_->backend().keeps_cache) return;
  std::erase_if(program_.files,
                [](const auto& file) { return file.first.starts_with(kernel_cache_folder); });
  std::size_t size_bytes = 0;
  for (const auto& [name, content] : kernels) size_bytes += content.size();
  constexpr std::size_t largest_cache_bytes = 32U << 20U;
  if (size_bytes <= largest_cache_bytes && kernels.size() <= 2000) program_.files.merge(kernels);
}

}  // namespace gpulab::trial
