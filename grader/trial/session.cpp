#include "trial/session.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <chrono>

#include "protocol/channel.hpp"
#include "support/parallel.hpp"

namespace gpulab::trial {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds longest_spin{100};
constexpr const char* interposer_file = ".gpulab/interposer.so";
constexpr std::uint64_t largest_trace_bytes = 4U << 20U;  // For one step.

std::uint64_t mebibytes(double count) { return static_cast<std::uint64_t>(count * 1024 * 1024); }

}  // namespace

Session::Session(const Rig& rig, const Program& program, protocol::Plan plan)
    : rig_(&rig), timed_(plan.watch == protocol::Watch::calls ? Timed::no : Timed::yes) {
  plan.use_gpu = rig.platform().device().kind == course::DeviceKind::gpu;
  if (timed_ == Timed::no) plan.host_allocation_bytes = rig.backend().host_allocation_bytes;
  const Descriptor plan_file = memory_file(protocol::encode(plan));
  auto [ours, theirs] = socket_pair();
  requests_ = std::move(ours);

  sandbox::Command command = rig.platform().command(program.files, timed_);
  protocol::Job& job = command.job;
  job.files[interposer_file] = read_file(rig.workshop().kit.interposer());
  job.environment["LD_PRELOAD"] = fmt::format("./{}", interposer_file);
  job.collect = {kernel_cache_folder};
  const course::Limits& limits = rig.assignment().limits;
  job.limits.budget = budget(limits.setup_seconds);
  job.limits.memory_bytes = mebibytes(limits.memory_mib);
  job.limits.disk_bytes = mebibytes(limits.disk_mib);
  job.limits.threads = static_cast<std::uint32_t>(limits.threads);
  command.descriptors = {{protocol::request_descriptor, theirs.get()},
                         {protocol::memory_descriptor, exchange_.descriptor()},
                         {protocol::plan_descriptor, plan_file.get()},
                         {protocol::trace_descriptor, trace_.get()}};
  process_ = std::make_unique<sandbox::Process>(rig.workshop().sandbox, command);
}

Step Session::setup() {
  protocol::send_message(requests_.get(), protocol::Request{protocol::Phase::setup});
  return await_reply({.budget = budget(rig_->assignment().limits.setup_seconds)});
}

Step Session::call(const plugin::Problem& problem, course::SizeClass size) {
  protocol::Request request = exchange_.load(problem);
  request.timed = timed_ == Timed::yes;
  protocol::send_message(requests_.get(), request);
  Step step{.budget =
                budget(rig_->assignment().limits.call_seconds.at(static_cast<std::size_t>(size)))};

  // A core that has gone to sleep takes an uncertain time to wake, and that would be on the clock.
  // So the supervisor is woken first, and the grader stays awake if there is a core to spare.
  process_->pause();
  const bool stay_awake = timed_ == Timed::yes && available_cores() > rig_->platform().cores();
  const Clock::time_point start = Clock::now();
  process_->resume(step.budget);
  for (pollfd reply{requests_.get(), POLLIN, 0};
       stay_awake && Clock::now() - start < longest_spin && ::poll(&reply, 1, 0) == 0;) {
  }
  process_->wait_for(requests_.get());
  step.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  exchange_.sample();
  return await_reply(step);
}

Step Session::teardown() {
  Step step{.budget = budget(rig_->assignment().limits.setup_seconds)};
  protocol::send_message(requests_.get(), protocol::Request{protocol::Phase::teardown});
  process_->resume(step.budget);
  step.ending = process_->wait();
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
  step.ending = process_->ending();
  return step;
}

Record Session::take_record() {
  Record record{output_taken_, process_->output(output_taken_)};
  output_taken_ = process_->output_size();

  const std::string bytes = protocol::read_from(trace_.get(), trace_taken_, largest_trace_bytes);
  trace_taken_ = protocol::size_of(trace_.get());
  std::string_view rest = bytes;
  while (auto event = protocol::take<protocol::Event>(rest)) {
    record.trace.push_back(*std::move(event));
  }
  return record;
}

FileSet Session::take_kernel_cache() {
  process_->stop();
  return process_->collected();
}

// The wall limit is only a backstop, for a program that waits without working.
protocol::Budget Session::budget(double seconds) const {
  const double cpu_seconds = seconds + rig_->backend().warm_up_seconds;
  return {cpu_seconds, (2 * cpu_seconds) + 1,
          static_cast<std::uint64_t>(rig_->assignment().limits.output_kib * 1024)};
}

}  // namespace gpulab::trial
