#include "simulator/cudart/runtime.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "callstack/callstack.hpp"
#include "protocol/channel.hpp"
#include "protocol/driver.hpp"
#include "protocol/read_plan.hpp"
#include "simulator/cudart/unwritten_host.hpp"
#include "simulator/ptx/fatbinary.hpp"
#include "simulator/translate/translate.hpp"
#include "support/real_function.hpp"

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

U32 hash_of(const protocol::Stack& stack) {
  return static_cast<U32>(std::hash<std::string>{}(protocol::encode(stack)));
}

// Tells gpulab how far a long run has come.
class ProgressReporter : public machine::Observer {
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::unique_ptr<Observer> for_worker(machine::Machine& /*worker*/) const override {
    auto copy = std::make_unique<ProgressReporter>();
    copy->next_report_ = next_report_;
    return copy;
  }

  void on_launch(const machine::Launch& launch) override { launch_ = &launch; }

  void on_block_start(const machine::Block& block) override {
    Clock::time_point due = *next_report_;
    if (Clock::now() < due ||
        !next_report_->compare_exchange_strong(due, Clock::now() + std::chrono::seconds(15)))
      return;
    protocol::write_all(protocol::trace_descriptor,
                        protocol::encode(protocol::Event{protocol::EventKind::progress,
                                                         {},
                                                         100 * block.number / launch_->grid.count(),
                                                         launch_->kernel->name}));
  }

  const machine::Launch* launch_ = nullptr;
  std::shared_ptr<std::atomic<Clock::time_point>> next_report_ =
      std::make_shared<std::atomic<Clock::time_point>>(Clock::now() + std::chrono::seconds(5));
};

// Returns the observer, which the machine now owns.
template <typename T, typename... Arguments>
T* add_observer(machine::Machine& machine, Arguments&&... arguments) {
  auto observer = std::make_unique<T>(std::forward<Arguments>(arguments)...);
  T* const added = observer.get();
  machine.add(std::move(observer));
  return added;
}

[[gnu::constructor]] void on_load() {
  divert_missing_calls();
  poison_host_allocations();
  host_watch();
}

// A kernel that nobody waited for is still checked.
[[gnu::destructor]] void on_unload() {
  if (started == nullptr || started->is_running_kernel()) return;
  serve(Need::device, [](Runtime& state) {
    state.finish(state.queue().everything());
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

Runtime::Runtime()
    : settings_(protocol::read_plan().simulation),
      machine_(settings_, translate::translate, write_defect),
      queue_(
          settings_.checks ? add_observer<checkers::FootprintRecorder>(machine_) : nullptr,
          [this](const Operation& operation) { perform(operation); },
          [this](protocol::Defect race) { report_race(std::move(race)); }) {
  machine_.add(checkers::bounds_checker());
  machine_.add(checkers::alignment_checker());
  machine_.add(checkers::lifetime_checker());
  machine_.add(checkers::host_pointer_checker());
  if (settings_.checks) {
    machine_.add(checkers::race_checker(machine_));
    machine_.add(checkers::undefined_value_checker());
    machine_.add(checkers::barrier_checker());
    machine_.add(checkers::async_copy_checker());
  }
  if (settings_.counts)
    counters_ = add_observer<checkers::Counters>(machine_, machine_.program().sources());
  if (settings_.counts && settings_.demand)
    demand_meter_ = add_observer<checkers::ResourceDemandMeter>(machine_);
  if (settings_.shows_progress) add_observer<ProgressReporter>(machine_);
}

// A default stream is made when it is first used.
Stream* Runtime::stream(Handle handle) {
  if (handle == 0) handle = has_per_thread_default ? per_thread_handle : legacy_handle;
  const bool is_default = handle <= per_thread_handle;
  if (handle == per_thread_handle) handle += static_cast<Handle>(::gettid()) * 16;
  auto found = streams.find(handle);
  if (found == streams.end() && is_default) {
    found = streams
                .emplace(handle, Stream{{},
                                        protocol::Queue::default_stream,
                                        handle == legacy_handle,
                                        0,
                                        queue_.new_timeline()})
                .first;
  }
  return found != streams.end() ? &found->second : nullptr;
}

double Runtime::nanoseconds() const {
  const U64 bytes = profile.bytes_to_device + profile.bytes_to_host;
  return (2000.0 * static_cast<double>(operations_)) + (static_cast<double>(bytes) / 12) +
         (static_cast<double>(machine_.clock()) / (2 * machine::multiprocessors));
}

// Registered memory may share its first and last pages with other data, so those are left out.
Operation Runtime::operation(std::string call, const std::vector<Span>& used,
                             std::function<void()> perform) {
  Operation made{{.name = std::move(call), .stack = callstack::program_stack()},
                 std::move(perform)};
  const auto page_bytes = static_cast<U64>(::getpagesize());
  for (const Span span : used) {
    const machine::Region* region = memory().find(span.address);
    if (region == nullptr || !region->host_can_write() ||
        !region->holds(span.address, span.size_bytes))
      continue;
    U64 first = span.address / page_bytes;
    U64 end = (span.address + span.size_bytes + page_bytes - 1) / page_bytes;
    if (!memory().is_device_address(region->base)) {
      first = std::max(first, (region->base + page_bytes - 1) / page_bytes);
      end = std::min(end, (region->base + region->size_bytes) / page_bytes);
    }
    if (first < end) made.host_pages.push_back({first * page_bytes, (end - first) * page_bytes});
  }
  return made;
}

VectorClock Runtime::enqueue(Operation operation, Timeline timeline, VectorClock after) {
  if (operation.is_host_function) {
    finish(after);
    if (fault_ == Error::success) operation.perform();
    return after;
  }
  VectorClock clock = queue_.add(std::move(operation), timeline, std::move(after));
  if (queue_.pending_count() > longest_queue) start(queue_.everything());
  return clock;
}

void Runtime::start(const VectorClock& clock) {
  const HostClock::Pause pause(host_clock_);
  const HostWorkMeter::Pause unmeasured(host_work);
  queue_.start(clock);
}

void Runtime::finish(const VectorClock& clock) {
  const HostClock::Pause pause(host_clock_);
  const HostWorkMeter::Pause unmeasured(host_work);
  queue_.finish(clock);
}

Error Runtime::wait(const VectorClock& clock) {
  if (queue_.has_pending_work(clock)) ++profile.waits;
  finish(clock);
  if (sticky_ == Error::success) sticky_ = fault_;
  return sticky_;
}

void Runtime::perform(const Operation& operation) {
  ++operations_;
  performing_ = &operation;
  if (fault_ == Error::success && operation.perform) operation.perform();
  performing_ = nullptr;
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

void Runtime::reset() {
  if (wait_for_device() != Error::success) sticky_ = Error::devices_unavailable;
  const protocol::Stack& here = last_reset.emplace(callstack::program_stack());
  for (machine::Region* region : memory().live_regions()) {
    if (region->about.name.empty()) memory().release(*region, here);
  }
  machine_.program().reset_variables();
  machine_.heap() = {};
  allocated_bytes = 0;
  streams.clear();
  events.clear();
  graph_allocations.clear();
  arrays.clear();
}

protocol::Stack Runtime::place() const {
  return performing_ != nullptr ? performing_->about.stack : callstack::program_stack();
}

void Runtime::report(const char* call, protocol::Defect defect) {
  const protocol::Stack here = place();
  if (!machine_.is_first_report(defect.kind, 0, hash_of(here))) return;
  if (defect.detail.empty()) defect.detail = call;
  write_defect(defect, here);
}

void Runtime::report_race(protocol::Defect race) {
  if (!machine_.is_first_report(race.kind, hash_of(race.work.stack),
                                hash_of(race.other_work.stack)))
    return;
  if (const machine::Region* region = memory().nearest(static_cast<U64>(race.offset))) {
    race.buffer = region->about;
    race.offset -= static_cast<std::int64_t>(region->base);
  }
  write_defect(race, race.work.stack);
}

void Runtime::enter_solution() {
  take_profile();  // What the driver has allocated and copied is not the solution's.
  const protocol::Simulation plan = protocol::read_plan().simulation;
  machine_.set_budget(plan.budget);
  host_clock_.start(plan.host_cpu_seconds, plan.host_wall_seconds);
  if (settings_.demand) host_work.start();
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
  profile.host_nanoseconds = static_cast<U64>(host_work.stop().count());
  profile.copying_streams = std::exchange(copying_streams, {}).size();
  profile.keeps_memory = allocated_bytes > std::exchange(bytes_at_last_profile_, allocated_bytes);
  profile.work_left = queue_.has_pending_work(queue_.everything());
  profile.arrays_on_device = arrays_on_device;
  profile.instructions = machine_.take_instructions();
  if (counters_ != nullptr) profile.kernels = counters_->take();
  if (demand_meter_ != nullptr) {
    auto kernel = profile.kernels.begin();
    for (const protocol::ResourceDemand& demand : demand_meter_->take())
      (kernel++)->demand = demand;
  }
  for (auto& [routine, counted] : std::exchange(library_profiles, {})) {
    profile.instructions += counted.counts.instructions;
    if (counters_ != nullptr) profile.kernels.push_back(std::move(counted));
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
  gpulab::real<Error(int*)>("cudaRuntimeGetVersion")(&version);
  return version;
}

void exit_as_unsupported(const std::string& lacking) {
  write_defect({.kind = DefectKind::unsupported, .detail = lacking},
               started != nullptr ? started->place() : callstack::program_stack());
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

EXPORT void gpulab_name_array(const void* on_device, const char* name) {
  gpulab::cudart::Runtime& state = gpulab::cudart::runtime();
  const std::scoped_lock lock(state.mutex);
  state.arrays_on_device = true;
  if (auto* region = state.memory().find(gpulab::machine::address_of(on_device)))
    region->about.argument = name;
}
