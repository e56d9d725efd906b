// Finds the host's misuse of device memory: device pointers that it dereferences, and bad pointers
// that it passes to calls.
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

// The fault comes from a plain access in the program, so no lock of the C library is held, and this
// handler may allocate. The access is then retried under the previous handler.
void on_fault(int signal, siginfo_t* info, void* /*context*/) {
  ::sigaction(signal, &earlier_action, nullptr);
  Runtime& state = runtime();
  if (state.is_running_kernel()) exit_as_unsupported("this kernel, on which it has crashed");
  const U64 address = machine::address_of(info->si_addr);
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
