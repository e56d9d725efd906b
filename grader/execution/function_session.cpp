#include "execution/function_session.hpp"

#include <poll.h>

#include "protocol/channel.hpp"
#include "support/parallel.hpp"

namespace gpulab::execution {

FunctionSession::FunctionSession(const LabBuilder& builder, const Program& program,
                                 protocol::Plan plan)
    : Session(builder, program, std::move(plan)) {
  setup_budget_ = allow(builder.assignment().limits.setup_seconds, course::SizeClass::medium);
  auto [ours, theirs] = socket_pair();
  requests_ = std::move(ours);

  sandbox::Command started = std::move(command());
  started.job.limits.budget = backstop();
  started.descriptors.insert({{protocol::request_descriptor, theirs.get()},
                              {protocol::memory_descriptor, arrays_.descriptor()},
                              {protocol::trace_descriptor, trace_.get()}});
  process_ = std::make_unique<sandbox::Process>(builder.host().sandbox, started);
  protocol::send_message(requests_.get(), protocol::Request{protocol::Phase::setup});
}

StepOutcome FunctionSession::await_setup() { return await_reply({.budget = setup_budget_}); }

StepOutcome FunctionSession::call(course::SizeClass size) {
  constexpr std::chrono::milliseconds longest_spin{100};
  request_.timed = is_timed();
  protocol::send_message(requests_.get(), request_);
  StepOutcome step{.budget = allow(size)};

  // A sleeping core takes an unpredictable time to wake, and that would be timed. So the supervisor
  // is woken first, and the grader spins if there is a spare core.
  const bool woke_itself = is_timed() && process_->pause();
  const bool stay_awake = is_timed() && available_cores() > builder().toolchain().cores();
  const Clock::time_point start = Clock::now();
  process_->resume(backstop());
  for (pollfd reply{requests_.get(), POLLIN, 0};
       stay_awake && Clock::now() - start < longest_spin && ::poll(&reply, 1, 0) == 0;) {
  }
  process_->wait_for(requests_.get());
  // A process that ran while it should have been stopped may have started on this input, or slowed
  // another program.
  step.seconds =
      std::chrono::duration<double>(Clock::now() - (woke_itself ? replied_at_ : start)).count();
  arrays_.sample();
  return await_reply(step);
}

StepOutcome FunctionSession::teardown() {
  StepOutcome step{
      .budget = allow(builder().assignment().limits.setup_seconds, course::SizeClass::medium)};
  protocol::send_message(requests_.get(), protocol::Request{protocol::Phase::teardown});
  process_->resume(backstop());
  process_->wait();
  step.ending = as_stated(process_->ending());
  return step;
}

StepOutcome FunctionSession::await_reply(StepOutcome step) {
  const auto reply = process_->wait_for(requests_.get())
                         ? protocol::receive_message<protocol::Reply>(requests_.get())
                         : std::nullopt;
  if (reply) {
    step.returned = reply->returned;
    replied_at_ = Clock::now();
    process_->pause();
  } else {
    process_->wait();
  }
  step.ending = as_stated(process_->ending());
  return step;
}

RunLog FunctionSession::take_log() {
  RunLog log{output_taken_, process_->output(output_taken_)};
  output_taken_ = process_->output_size();

  log.trace = read_trace(trace_.get(), trace_taken_);
  trace_taken_ = protocol::size_of(trace_.get());
  return log;
}

FileSet FunctionSession::take_kernel_cache() {
  process_->stop();
  return process_->collected();
}

}  // namespace gpulab::execution
