#include "interposer/stack.hpp"

#include <dlfcn.h>
#include <sys/uio.h>

#include <array>
#include <csignal>
#include <string_view>

#include "callstack/callstack.hpp"
#include "protocol/driver.hpp"
#include "protocol/wire.hpp"

namespace gpulab::interposer {
namespace {

// An encoded signal event with an empty stack, made beforehand, and where that stack's length is.
struct SignalEvent {
  std::string before_stack = protocol::encode(protocol::EventKind::signal) +
                             protocol::encode(protocol::Fault::none) +
                             protocol::encode(std::string());
  std::string after_stack = protocol::encode(std::uint64_t{0}) + protocol::encode(std::string());
};

SignalEvent& signal_event() {
  static auto* const event = new SignalEvent;  // Never destroyed: destructors crash too.
  return *event;
}

void on_fatal_signal(int signal) {
  callstack::Frames frames = callstack::capture();
  SignalEvent& event = signal_event();
  const std::array<iovec, 4> pieces{{{event.before_stack.data(), event.before_stack.size()},
                                     {&frames.count, sizeof frames.count},
                                     {frames.offsets.data(), frames.count * sizeof(std::uint64_t)},
                                     {event.after_stack.data(), event.after_stack.size()}}};
  [[maybe_unused]] const ssize_t written =
      ::writev(protocol::trace_descriptor, pieces.data(), pieces.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

bool allocates_for_program(const void* address) {
  if (callstack::is_in_program(address)) return true;
  Dl_info symbol{};
  return ::dladdr(address, &symbol) != 0 && symbol.dli_sname != nullptr &&
         std::string_view(symbol.dli_sname).starts_with("_Zn");
}

void report_fatal_signals() {
  callstack::capture();
  signal_event();
  // A stack of its own, so that endless recursion is reported too.
  static std::array<char, std::size_t{1} << 16U> spare;
  const stack_t stack{.ss_sp = spare.data(), .ss_flags = 0, .ss_size = spare.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU, SIGALRM}) {
    ::sigaction(signal, &action, nullptr);
  }
}

}  // namespace gpulab::interposer
