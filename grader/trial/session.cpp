#include "trial/session.hpp"

#include <poll.h>

#include <chrono>
#include <csignal>

#include "protocol/channel.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::trial {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds longest_spin{100};

// How much longer a debug build may take. Running out of time there costs no marks.
constexpr double sanitizer_slowdown = 5;
constexpr double oclgrind_slowdown = 30;
// Several times what the slowest instructions take with every checker on.
constexpr double seconds_per_instruction = 1e-6;

std::uint64_t mebibytes(double count) { return static_cast<std::uint64_t>(count * 1024 * 1024); }

}  // namespace

Session::Session(const Rig& rig, const Program& program, protocol::Plan plan)
    : rig_(&rig),
      plan_(std::move(plan)),
      flavour_(program.flavour),
      timed_(plan_.watch == protocol::Watch::calls ? Timed::no : Timed::yes),
      plan_file_(memory_file()) {
  if (timed_ == Timed::no) plan_.host_allocation_bytes = rig.backend().host_allocation_bytes;
  sandbox::Command command = instrumented_command(rig.platform(), program, plan_, timed_);
  const course::Limits& limits = rig.assignment().limits;
  setup_budget_ = allow(limits.setup_seconds, course::SizeClass::medium);
  auto [ours, theirs] = socket_pair();
  requests_ = std::move(ours);

  protocol::Job& job = command.job;
  job.collect = {kernel_cache_folder};
  job.limits.budget = backstop_;
  job.limits.memory_bytes = mebibytes(limits.memory_mib);
  // The simulator keeps the device's memory, and every checker much more, on the host.
  if (plan_.simulation.on || flavour_ == Flavour::debug) job.limits.memory_bytes *= 4;
  job.limits.disk_bytes = mebibytes(limits.disk_mib);
  job.limits.threads = static_cast<std::uint32_t>(limits.threads);
  command.descriptors = {{protocol::request_descriptor, theirs.get()},
                         {protocol::memory_descriptor, exchange_.descriptor()},
                         {protocol::plan_descriptor, plan_file_.get()},
                         {protocol::trace_descriptor, trace_.get()}};
  process_ = std::make_unique<sandbox::Process>(rig.workshop().sandbox, command);
  protocol::send_message(requests_.get(), protocol::Request{protocol::Phase::setup});
}

Step Session::await_setup() { return await_reply({.budget = setup_budget_}); }

Step Session::call(course::SizeClass size) {
  request_.timed = timed_ == Timed::yes;
  protocol::send_message(requests_.get(), request_);
  Step step{.budget = allow(
                rig_->assignment().limits.call_seconds.at(static_cast<std::size_t>(size)), size)};

  // A core that has gone to sleep takes an uncertain time to wake, and that would be on the clock.
  // So the supervisor is woken first, and the grader stays awake if there is a core to spare.
  if (timed_ == Timed::yes) process_->pause();
  const bool stay_awake = timed_ == Timed::yes && available_cores() > rig_->platform().cores();
  const Clock::time_point start = Clock::now();
  process_->resume(backstop_);
  for (pollfd reply{requests_.get(), POLLIN, 0};
       stay_awake && Clock::now() - start < longest_spin && ::poll(&reply, 1, 0) == 0;) {
  }
  process_->wait_for(requests_.get());
  step.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  exchange_.sample();
  return await_reply(step);
}

Step Session::teardown() {
  Step step{.budget = allow(rig_->assignment().limits.setup_seconds, course::SizeClass::medium)};
  protocol::send_message(requests_.get(), protocol::Request{protocol::Phase::teardown});
  process_->resume(backstop_);
  process_->wait();
  step.ending = ending();
  return step;
}

Step Session::await_reply(Step step) {
  const auto reply = process_->wait_for(requests_.get())
                         ? protocol::receive_message<protocol::Reply>(requests_.get())
                         : std::nullopt;
  if (reply) {
    step.returned = reply->returned;
    process_->pause();
  } else {
    process_->wait();
  }
  step.ending = ending();
  return step;
}

Record Session::take_record() {
  Record record{output_taken_, process_->output(output_taken_)};
  output_taken_ = process_->output_size();

  record.trace = read_trace(trace_.get(), trace_taken_);
  trace_taken_ = protocol::size_of(trace_.get());
  return record;
}

FileSet Session::take_kernel_cache() {
  process_->stop();
  return process_->collected();
}

// The wall limit is only a backstop, for a program that waits without working. The simulator counts
// instructions in kernels, and times the host code apart.
protocol::Budget Session::allow(double seconds, course::SizeClass size) {
  const course::Limits& limits = rig_->assignment().limits;
  const bool debug = flavour_ == Flavour::debug;
  const double slowdown = !debug                          ? 1
                          : rig_->backend().uses_oclgrind ? oclgrind_slowdown
                                                          : sanitizer_slowdown;
  const double cpu_seconds = (seconds * slowdown) + rig_->backend().warm_up_seconds;
  const protocol::Budget stated{
      cpu_seconds, (2 * cpu_seconds) + 1,
      static_cast<std::uint64_t>(limits.output_kib * 1024) + (debug ? 1U << 20U : 0)};
  backstop_ = stated;
  if (protocol::Simulation& simulation = plan_.simulation; simulation.on) {
    const double instructions = limits.call_instructions.at(static_cast<std::size_t>(size));
    simulation.budget = static_cast<std::uint64_t>(instructions);
    simulation.host_cpu_seconds = stated.cpu_seconds;
    simulation.host_wall_seconds = stated.wall_seconds;
    backstop_.cpu_seconds += instructions * seconds_per_instruction;
    backstop_.wall_seconds += 2 * instructions * seconds_per_instruction;
  }
  const std::string plan = protocol::encode(plan_);
  checked(::pwrite(plan_file_.get(), plan.data(), plan.size(), 0), "writing a plan");
  return stated;
}

std::optional<protocol::Ending> Session::ending() const {
  const std::optional<protocol::Ending>& ending = process_->ending();
  if (!ending || !plan_.simulation.on || ending->cause != protocol::Cause::signalled) return ending;
  if (ending->code == SIGXCPU) return protocol::Ending{protocol::Cause::cpu_limit};
  return ending->code == SIGALRM ? protocol::Ending{protocol::Cause::wall_limit} : ending;
}

}  // namespace gpulab::trial
