// Finds the host's misuse of device memory: device pointers that it dereferences, and bad pointers
// that it passes to calls.
#include "simulator/cudart/host_faults.hpp"

#include <csignal>

#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {
namespace {

struct sigaction earlier_fault_action;
struct sigaction earlier_trap_action;

protocol::Defect defect_near(const machine::Region* region, DefectKind otherwise, U64 address) {
  if (region == nullptr) {
    return {.kind = DefectKind::wild_pointer, .offset = static_cast<std::int64_t>(address)};
  }
  return {.kind = region->released ? DefectKind::use_after_free : otherwise,
          .buffer = region->about,
          .offset = static_cast<std::int64_t>(address - region->base)};
}

// The fault comes from a plain access in the program, so no lock of the C library is held, and this
// handler may allocate. The access is then retried under the previous handler.
void on_fault(int signal, siginfo_t* info, void* context) {
  const U64 address = machine::address_of(info->si_addr);
  if (info->si_code > 0 && host_watch().on_fault(address, *static_cast<ucontext_t*>(context)))
    return;
  ::sigaction(signal, &earlier_fault_action, nullptr);
  Runtime& state = runtime();
  if (state.is_running_kernel()) exit_as_unsupported("this kernel, on which it has crashed");
  const machine::Region* region =
      state.memory().is_device_address(address) ? state.memory().nearest(address) : nullptr;
  if (region != nullptr) {
    protocol::Defect defect = defect_near(region, DefectKind::out_of_bounds, address);
    if (!region->host_can_write()) defect.kind = DefectKind::device_pointer_on_host;
    state.report("", defect);
  }
  // The signal was sent, so a retry would not raise it again.
  if (info->si_code <= 0) std::raise(signal);
}

void on_trap(int signal, siginfo_t* /*info*/, void* context) {
  if (host_watch().on_step(*static_cast<ucontext_t*>(context))) return;
  ::sigaction(signal, &earlier_trap_action, nullptr);
  std::raise(signal);
}

bool is_handled_by(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_sigaction == handler;
}

}  // namespace

void watch_host_faults() {
  static bool is_watching = false;
  if (std::exchange(is_watching, true)) return;
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  ::sigaction(SIGSEGV, &action, &earlier_fault_action);
  action.sa_sigaction = on_trap;
  ::sigaction(SIGTRAP, &action, &earlier_trap_action);
}

bool is_watching_host_faults() {
  watch_host_faults();
  return is_handled_by(SIGSEGV, on_fault) && is_handled_by(SIGTRAP, on_trap);
}

void report_bad_pointer(Runtime& state, const char* call, U64 address, U64 size_bytes) {
  const machine::Region* region = state.memory().nearest(address);
  protocol::Defect defect = defect_near(region, DefectKind::out_of_bounds, address);
  if (region == nullptr && !state.memory().is_device_address(address) &&
      machine::is_host_address(address)) {
    defect.kind = DefectKind::host_pointer_on_device;
  }
  defect.size_bytes = size_bytes;
  state.report(call, defect);
}

}  // namespace gpulab::cudart
