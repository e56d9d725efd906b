#include "execution/function_session.hpp"

#include <poll.h>

#include <thread>

#include "protocol/channel.hpp"
#include "support/affinity.hpp"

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

StepOutcome FunctionSession::await_setup() {
  return conclude({.budget = setup_budget_}, receive());
}

StepOutcome FunctionSession::call(course::SizeClass size) {
  request_.timed = is_timed();
  if (builder().has_arrays_on_device()) {
    request_.on_device = builder().assignment().device_arrays;
    request_.uses_clock_signals = is_timed() && !is_simulated();
  }
  protocol::send_message(requests_.get(), request_);
  StepOutcome step{.budget = allow(size)};

  // A sleeping core takes an unpredictable time to wake, and that would be timed. So the supervisor
  // is woken first, and the grader spins if there is a spare core.
  const bool woke_itself = is_timed() && process_->pause();
  const bool stay_awake = is_timed() && available_cores() > builder().toolchain().cores();
  Interval timed{Clock::now()};
  process_->resume(backstop());
  for (pollfd reply{requests_.get(), POLLIN, 0};
       stay_awake && Clock::now() - timed.start < longest_spin && ::poll(&reply, 1, 0) == 0;) {
  }
  process_->wait_for(requests_.get());
  timed.end = Clock::now();
  arrays_.sample();

  std::optional<protocol::Reply> reply = receive();
  if (request_.uses_clock_signals && reply && reply->state == protocol::CallState::ready) {
    timed = time_by_signals();
    reply = receive();
    if (reply && reply->state == protocol::CallState::stopped) reply = receive();
    arrays_.sample();
  }
  // A process that ran while it should have been stopped may have started on this input, or slowed
  // another program.
  step.seconds =
      std::chrono::duration<double>(timed.end - (woke_itself ? replied_at_ : timed.start)).count();
  return conclude(step, reply);
}

FunctionSession::Interval FunctionSession::time_by_signals() {
  protocol::ClockSignals& signals = arrays_.clock_signals();
  const Clock::time_point start = Clock::now();
  signals.start = protocol::ClockSignals::set;
  while (signals.stop != protocol::ClockSignals::set) {
    if (Clock::now() - start > longest_spin) {
      process_->wait_for(requests_.get());
      break;
    }
    std::this_thread::yield();  // The program may need this core.
  }
  return {start, Clock::now()};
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

std::optional<protocol::Reply> FunctionSession::receive() {
  return process_->wait_for(requests_.get())
             ? protocol::receive_message<protocol::Reply>(requests_.get())
             : std::nullopt;
}

StepOutcome FunctionSession::conclude(StepOutcome step,
                                      const std::optional<protocol::Reply>& reply) {
  if (reply) {
    step.returned = reply->returned;
    step.state = reply->state;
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
