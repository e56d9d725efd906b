#include "interposer/stack.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/uio.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <string_view>

#include "protocol/driver.hpp"
#include "protocol/wire.hpp"

namespace gpulab::interposer {
namespace {

struct ProgramImage {
  std::uintptr_t base = 0;
  std::uintptr_t start = UINTPTR_MAX;
  std::uintptr_t end = 0;

  [[nodiscard]] bool holds(std::uintptr_t address) const {
    return address >= start && address < end;
  }
};

const ProgramImage& program_image() {
  static const ProgramImage image = [] {
    ProgramImage found;
    const auto read_first = [](dl_phdr_info* object, std::size_t, void* result) {
      auto& program = *static_cast<ProgramImage*>(result);
      program.base = object->dlpi_addr;
      for (int i = 0; i < object->dlpi_phnum; ++i) {
        const auto& segment = object->dlpi_phdr[i];
        if (segment.p_type != PT_LOAD) continue;
        program.start = std::min(program.start, program.base + segment.p_vaddr);
        program.end = std::max(program.end, program.base + segment.p_vaddr + segment.p_memsz);
      }
      return 1;  // The program is listed first.
    };
    ::dl_iterate_phdr(read_first, &found);
    return found;
  }();
  return image;
}

// Of fixed size, because a signal handler must not allocate.
struct Frames {
  std::array<std::uint64_t, 32> offsets{};
  std::uint64_t count = 0;
  int depth = 0;
};

Frames capture() {
  const auto visit = [](_Unwind_Context* context, void* result) {
    auto& frames = *static_cast<Frames*>(result);
    int interrupted = 0;
    std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (interrupted == 0) --address;  // A return address may already belong to the next line.
    const std::uint64_t offset = address - program_image().base;
    const auto* seen = frames.offsets.cbegin() + frames.count;
    if (program_image().holds(address) &&
        std::find(frames.offsets.cbegin(), seen, offset) == seen) {
      frames.offsets.at(frames.count++) = offset;
    }
    return frames.count < frames.offsets.size() && ++frames.depth < 256 ? _URC_NO_REASON
                                                                        : _URC_END_OF_STACK;
  };
  Frames frames;
  _Unwind_Backtrace(visit, &frames);
  return frames;
}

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
  Frames frames = capture();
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

protocol::Stack program_stack() {
  const Frames frames = capture();
  return {frames.offsets.begin(), frames.offsets.begin() + frames.count};
}

bool allocates_for_program(const void* address) {
  if (program_image().holds(reinterpret_cast<std::uintptr_t>(address))) return true;
  Dl_info symbol{};
  return ::dladdr(address, &symbol) != 0 && symbol.dli_sname != nullptr &&
         std::string_view(symbol.dli_sname).starts_with("_Zn");
}

void report_fatal_signals() {
  program_image();
  signal_event();
  // A stack of its own, so that endless recursion is reported too.
  static std::array<char, std::size_t{1} << 16U> spare;
  const stack_t stack{.ss_sp = spare.data(), .ss_flags = 0, .ss_size = spare.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU}) {
    ::sigaction(signal, &action, nullptr);
  }
}

}  // namespace gpulab::interposer
