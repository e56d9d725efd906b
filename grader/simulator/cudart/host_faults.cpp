// Finds the host's own misuse of device memory: pointers that it follows, and those it hands to
// calls.
#include <csignal>

#include "simulator/cudart/runtime.hpp"

namespace gpulab::cudart {
namespace {

struct sigaction earlier_action;

protocol::Defect defect_near(const machine::Region* region, DefectKind otherwise, U64 address) {
  if (region == nullptr) {
    return {.kind = DefectKind::wild_pointer, .offset = static_cast<std::int64_t>(address)};
  }
  return {.kind = region->released ? DefectKind::use_after_free : otherwise,
          .buffer = region->about,
          .offset = static_cast<std::int64_t>(address - region->base)};
}

// The fault is the program's own plain access, so no lock of the C library is held, and this may
// allocate. Then the access is tried again, under whichever handler was there before.
void on_fault(int signal, siginfo_t* info, void* /*context*/) {
  ::sigaction(signal, &earlier_action, nullptr);
  Runtime& state = runtime();
  if (state.is_running_kernel()) give_up("this kernel, on which it has crashed");
  const U64 address = machine::address_of(info->si_addr);
  const machine::Region* region =
      state.memory().is_device_address(address) ? state.memory().nearest(address) : nullptr;
  if (region != nullptr) {
    protocol::Defect defect = defect_near(region, DefectKind::out_of_bounds, address);
    if (!region->host_can_write()) defect.kind = DefectKind::device_pointer_on_host;
    state.report("", defect);
  }
  if (info->si_code <= 0) std::raise(signal);  // It was sent, and would not come again.
}

}  // namespace

void watch_host_faults() {
  static bool is_watching = false;
  if (std::exchange(is_watching, true)) return;
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  ::sigaction(SIGSEGV, &action, &earlier_action);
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
