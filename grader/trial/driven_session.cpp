#include "trial/driven_session.hpp"

#include <poll.h>

#include "protocol/channel.hpp"
#include "support/parallel.hpp"

namespace gpulab::trial {

DrivenSession::DrivenSession(const Rig& rig, const Program& program, protocol::Plan plan)
    : Session(rig, program, std::move(plan)) {
  setup_budget_ = allow(rig.assignment().limits.setup_seconds, course::SizeClass::medium);
  auto [ours, theirs] = socket_pair();
  requests_ = std::move(ours);

  sandbox::Command started = std::move(command());
  started.job.limits.budget = backstop();
  started.descriptors.insert({{protocol::request_descriptor, theirs.get()},
                              {protocol::memory_descriptor, exchange_.descriptor()},
                              {protocol::trace_descriptor, trace_.get()}});
  process_ = std::make_unique<sandbox::Process>(rig.workshop().sandbox, started);
  protocol::send_message(requests_.get(), protocol::Request{protocol::Phase::setup});
}

Step DrivenSession::await_setup() { return await_reply({.budget = setup_budget_}); }

Step DrivenSession::call(course::SizeClass size) {
  constexpr std::chrono::milliseconds longest_spin{100};
  request_.timed = is_timed();
  protocol::send_message(requests_.get(), request_);
  Step step{.budget = allow(size)};

  // A core that has gone to sleep takes an uncertain time to wake, and that would be on the clock.
  // So the supervisor is woken first, and the grader stays awake if there is a core to spare.
  const bool stirred = is_timed() && process_->pause();
  const bool stay_awake = is_timed() && available_cores() > rig().platform().cores();
  const Clock::time_point start = Clock::now();
  process_->resume(backstop());
  for (pollfd reply{requests_.get(), POLLIN, 0};
       stay_awake && Clock::now() - start < longest_spin && ::poll(&reply, 1, 0) == 0;) {
  }
  process_->wait_for(requests_.get());
  // One that ran out of turn may have started on this input, or slowed a rival.
  step.seconds =
      std::chrono::duration<double>(Clock::now() - (stirred ? replied_at_ : start)).count();
  exchange_.sample();
  return await_reply(step);
}

Step DrivenSession::teardown() {
  Step step{.budget = allow(rig().assignment().limits.setup_seconds, course::SizeClass::medium)};
  protocol::send_message(requests_.get(), protocol::Request{protocol::Phase::teardown});
  process_->resume(backstop());
  process_->wait();
  step.ending = as_stated(process_->ending());
  return step;
}

Step DrivenSession::await_reply(Step step) {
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

Record DrivenSession::take_record() {
  Record record{output_taken_, process_->output(output_taken_)};
  output_taken_ = process_->output_size();

  record.trace = read_trace(trace_.get(), trace_taken_);
  trace_taken_ = protocol::size_of(trace_.get());
  return record;
}

FileSet DrivenSession::take_kernel_cache() {
  process_->stop();
  return process_->collected();
}

}  // namespace gpulab::trial
