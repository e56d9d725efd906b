#include "simulator/cudart/runtime.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "callstack/callstack.hpp"
#include "protocol/channel.hpp"
#include "protocol/driver.hpp"
#include "simulator/ptx/fatbinary.hpp"
#include "simulator/translate/translate.hpp"

namespace gpulab::cudart {
namespace {

constexpr std::size_t longest_queue = 1024;
constexpr int unsupported_status = 125;

Runtime* started = nullptr;

void write_event(protocol::EventKind kind, protocol::Stack stack, std::string text) {
  protocol::write_all(
      protocol::trace_descriptor,
      protocol::encode(protocol::Event{kind, {.stack = std::move(stack)}, 0, std::move(text)}));
}

void write_defect(const protocol::Defect& defect, const protocol::Stack& host) {
  write_event(protocol::EventKind::defect, host, protocol::encode(defect));
}

[[noreturn]] void end_process() {
  std::fflush(stdout);
  std::_Exit(unsupported_status);
}

protocol::Simulation planned() {
  return protocol::decode<protocol::Plan>(protocol::read_from(protocol::plan_descriptor))
      .value_or(protocol::Plan{})
      .simulation;
}

[[gnu::constructor]] void start() { divert_missing_calls(); }

// A kernel that nobody waited for is still checked.
[[gnu::destructor]] void finish() {
  if (started == nullptr || started->is_running_kernel()) return;
  serve(Need::device, [](Runtime& state) {
    state.drain();
    state.publish_profile();
    return Error::success;
  });
}

}  // namespace

const machine::Image& Binary::image() {
  if (!parsed) {
    machine::Image image;
    for (const std::string_view text : ptx::embedded_ptx(wrapper)) {
      image.modules.push_back(ptx::parse_module(text));
    }

    parsed = std::move(image);
  }
  return *parsed;
}

Runtime::Runtime() : settings_(planned()), machine_(settings_, translate::translate, write_defect) {
  machine_.add(checkers::bounds_checker());
  machine_.add(checkers::alignment_checker());
  machine_.add(checkers::lifetime_checker());
  machine_.add(checkers::host_pointer_checker());
  if (settings_.checks) {
    machine_.add(checkers::race_checker(machine_));
    machine_.add(checkers::undefined_value_checker());
    machine_.add(checkers::barrier_checker());
  }
  if (settings_.counts) {
    auto counters = std::make_unique<checkers::Counters>(machine_.program().sources());
    counters_ = counters.get();
    machine_.add(std::move(counters));
  }
  if (settings_.counts && settings_.demand) {
    auto meter = std::make_unique<checkers::ResourceDemandMeter>();
    demand_meter_ = meter.get();
    machine_.add(std::move(meter));
  }
}

double Runtime::nanoseconds() const {
  const U64 bytes = profile.bytes_to_device + profile.bytes_to_host;
  return (2000.0 * static_cast<double>(operations_)) + (static_cast<double>(bytes) / 12) +
         (static_cast<double>(machine_.clock()) / (2 * machine::multiprocessors));
}

void Runtime::enqueue(std::function<void()> work) {
  queue_.push_back(std::move(work));
  if (queue_.size() > longest_queue) drain();
}

void Runtime::run(const machine::Launch& launch) {
  is_running_kernel_ = true;
  const std::optional<machine::Abort> aborted = machine_.run(launch);
  is_running_kernel_ = false;
  if (!aborted) return;
  switch (*aborted) {
    case machine::Abort::illegal_address:
      fault_ = Error::illegal_address;
      break;
    case machine::Abort::misaligned_address:
      fault_ = Error::misaligned_address;
      break;
    case machine::Abort::assertion:
      fault_ = Error::assertion;
      break;
    case machine::Abort::trap:
      fault_ = Error::launch_failure;
      break;
    default:
      publish_profile();
      end_process();
  }
}

void Runtime::drain() {
  if (queue_.empty()) return;
  const HostClock::Pause pause(host_clock_);
  while (!queue_.empty()) {
    const std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    ++operations_;
    if (fault_ == Error::success) work();
  }
}

Error Runtime::wait() {
  drain();
  if (sticky_ == Error::success) sticky_ = fault_;
  return sticky_;
}

void Runtime::reset() {
  if (wait() != Error::success) sticky_ = Error::devices_unavailable;
  const protocol::Stack& here = last_reset.emplace(callstack::program_stack());
  for (machine::Region* region : memory().live_regions()) {
    if (region->about.name.empty()) memory().release(*region, here);
  }
  machine_.program().reset_variables();
  machine_.heap() = {};
  allocated_bytes = 0;
  streams.clear();
  events.clear();
}

void Runtime::report(const char* call, protocol::Defect defect) {
  const protocol::Stack here = callstack::program_stack();
  const auto site = static_cast<U32>(std::hash<std::string>{}(protocol::encode(here)));
  if (!machine_.is_first_report(defect.kind, 0, site)) return;
  defect.detail = call;
  write_defect(defect, here);
}

void Runtime::enter_solution() {
  const protocol::Simulation plan = planned();
  machine_.set_budget(plan.budget);
  host_clock_.start(plan.host_cpu_seconds, plan.host_wall_seconds);
}

void Runtime::leave_solution(protocol::Phase phase) {
  host_clock_.start(0, 0);
  // Only a call's counts are reported. Counts from setup() could otherwise be mistaken for a
  // call's.
  if (phase == protocol::Phase::call) {
    publish_profile();
  } else {
    take_profile();
  }
}

protocol::Profile Runtime::take_profile() {
  profile.work_left = !queue_.empty();
  profile.instructions = machine_.take_instructions();
  if (counters_ != nullptr) profile.kernels = counters_->take();
  if (demand_meter_ != nullptr) {
    auto kernel = profile.kernels.begin();
    for (const protocol::ResourceDemand& demand : demand_meter_->take())
      (kernel++)->demand = demand;
  }
  return std::exchange(profile, {});
}

void Runtime::publish_profile() {
  write_event(protocol::EventKind::profile, {}, protocol::encode(take_profile()));
}

Runtime& runtime() {
  static Runtime* const instance = started = new Runtime;
  return *instance;
}

Error& last_error() {
  thread_local Error error = Error::success;
  return error;
}

bool has_device() {
  static const bool is_visible = [] {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return visible == nullptr || (visible[0] != '\0' && visible[0] != '-');
  }();
  return is_visible;
}

int runtime_version() {
  int version = 0;
  reinterpret_cast<Error (*)(int*)>(::dlsym(RTLD_NEXT, "cudaRuntimeGetVersion"))(&version);
  return version;
}

void exit_as_unsupported(const std::string& lacking) {
  write_defect({.kind = DefectKind::unsupported, .detail = lacking}, callstack::program_stack());
  end_process();
}

}  // namespace gpulab::cudart

// The driver calls this around each of the solution's functions. Each gets a new instruction
// budget.
EXPORT void gpulab_enter_phase(gpulab::protocol::Phase phase) {
  using namespace gpulab::cudart;  // NOLINT(google-build-using-namespace)
  using gpulab::protocol::Phase;
  static Phase current = Phase::driver;
  Runtime& state = runtime();
  const std::scoped_lock lock(state.mutex);
  const Phase left = std::exchange(current, phase);
  if (left != Phase::driver) state.leave_solution(left);
  if (phase != Phase::driver) state.enter_solution();
}
