#include "interposer/recorder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "callstack/callstack.hpp"
#include "interposer/stack.hpp"
#include "protocol/channel.hpp"
#include "protocol/read_plan.hpp"

namespace gpulab::interposer {
namespace {

using callstack::program_stack;
using protocol::Event;
using protocol::Site;

Recorder* ready_recorder = nullptr;

void write_event(const Event& event) {
  protocol::write_all(protocol::trace_descriptor, protocol::encode(event));
}

[[gnu::constructor]] void start() {
  ::unsetenv("LD_PRELOAD");  // An OpenCL library runs compilers of its own.
  ::fcntl(protocol::trace_descriptor, F_SETFD, FD_CLOEXEC);
  // With the devices hidden, the real runtime fails every call that needs one, exactly as it would.
  if (recorder().plans(Fault::no_device)) ::setenv("CUDA_VISIBLE_DEVICES", "", 1);
  // Unbuffered, so that what is printed after a fault can be told apart from what was printed
  // before.
  if (!recorder().plan().failing.empty()) std::setvbuf(stdout, nullptr, _IONBF, 0);
  report_fatal_signals();
  ready_recorder = &recorder();
}

// A preloaded library's destructor runs after the program's.
[[gnu::destructor]] void finish() { recorder().finish(); }

}  // namespace

Recorder& recorder() {
  static auto* const instance = new Recorder(protocol::read_plan());
  return *instance;
}

Recorder* recorder_if_ready() { return ready_recorder; }

bool Recorder::refuses_late_work() const {
  if (!plan_.arrays_on_device || !in_driver() || ::gettid() == ::getpid()) return false;
  write_event({EventKind::late_work});
  return true;
}

bool Recorder::plans(Fault fault) const {
  return std::ranges::find(plan_.failing, fault, &Site::fault) != plan_.failing.end();
}

bool Recorder::fails(const char* call, Fault fault) {
  if (!watching()) return false;
  Site site{fault, call, program_stack()};
  if (site.stack.empty()) return false;  // A library's own thread.
  report_once({EventKind::site, site});
  if (std::ranges::find(plan_.failing, site) == plan_.failing.end()) return false;
  injected(call, fault);
  return true;
}

void Recorder::injected(const char* call, Fault fault) {
  if (injected_.exchange(true)) return;
  write_event({EventKind::fault,
               {fault, call, program_stack()},
               protocol::size_of(STDOUT_FILENO),
               std::to_string(protocol::size_of(STDERR_FILENO))});
}

void Recorder::report(EventKind kind, const char* call, const std::string& text) {
  if (!in_driver()) report_once({kind, {Fault::none, call, program_stack()}, 0, text});
}

void Recorder::report_value(EventKind kind, std::uint64_t value) { write_event({kind, {}, value}); }

void Recorder::report_text(EventKind kind, const std::string& text) {
  write_event({kind, {}, 0, text});
}

void Recorder::report_once(const Event& event) {
  constexpr std::size_t most_events = 4096;  // In each phase. Deep recursion can have more stacks.
  const std::scoped_lock lock(mutex_);
  if (reported_.size() < most_events && reported_.insert(protocol::encode(event)).second) {
    write_event(event);
  }
}

void Recorder::acquired(const void* memory, std::uint64_t size_bytes, const char* call) {
  if (!watching() || memory == nullptr) return;
  Allocation allocation{{Fault::allocation, call, program_stack()}, size_bytes};
  const std::scoped_lock lock(mutex_);
  live_[memory] = std::move(allocation);
}

void Recorder::retained(const void* memory) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = live_.find(memory); found != live_.end()) ++found->second.references;
}

void Recorder::released(const void* memory) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = live_.find(memory);
      found != live_.end() && --found->second.references == 0) {
    live_.erase(found);
  }
}

void Recorder::released_all() {
  const std::scoped_lock lock(mutex_);
  live_.clear();
}

void Recorder::before_each_call(std::function<void()> action) {
  const std::scoped_lock lock(mutex_);
  before_call_.push_back(std::move(action));
}

void Recorder::after_each_call(std::function<void()> action) {
  const std::scoped_lock lock(mutex_);
  after_call_.push_back(std::move(action));
}

void Recorder::enter(protocol::Phase phase) {
  const protocol::Phase before = phase_.exchange(phase);
  const bool call_ended = before == protocol::Phase::call;
  const bool is_new_request = before == protocol::Phase::driver && phase == protocol::Phase::driver;
  if (is_new_request && plan_.watch == protocol::Watch::nothing)
    wants_device_times_ = protocol::read_plan().watch == protocol::Watch::device_time;
  const std::scoped_lock lock(mutex_);
  reported_.clear();
  if (phase == protocol::Phase::call) {
    for (const auto& action : before_call_) action();
  }
  if (!call_ended) return;
  for (const auto& action : after_call_) action();
  if (plan_.watch == protocol::Watch::calls) write_event({EventKind::call_ended});
}

void Recorder::finish() {
  const std::scoped_lock lock(mutex_);
  std::map<Site, std::uint64_t> bytes_held;
  for (const auto& [memory, allocation] : live_) {
    bytes_held[allocation.site] += allocation.size_bytes;
  }
  for (const auto& [site, bytes] : bytes_held) write_event({EventKind::leak, site, bytes});
  write_event({EventKind::finished});
}

}  // namespace gpulab::interposer

extern "C" void gpulab_enter_phase(gpulab::protocol::Phase phase) {
  // The simulator, if it is there, wants to know too.
  static auto* const next =
      gpulab::real<void(gpulab::protocol::Phase)>(gpulab::protocol::phase_hook);
  if (next != nullptr) next(phase);
  gpulab::interposer::recorder().enter(phase);
}
