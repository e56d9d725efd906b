// For a program with no driver: marks where its call starts and ends, which is around `main`.
//
// The end is marked before any exit handler runs, since those shut the device down.
#include <sys/syscall.h>
#include <unistd.h>

#include "interposer/recorder.hpp"

namespace gpulab::interposer {
namespace {

using Main = int(int, char**, char**);
using Start = int(Main*, int, char**, void (*)(), void (*)(), void (*)(), void*);

Main* programs_main = nullptr;

// The simulator is not told, because there is no other call to separate this one from.
void end_call() {
  if (recorder().plan().own_main) recorder().enter(protocol::Phase::teardown);
}

// It takes no lock, since a signal's handler or a forked child may be leaving.
void note_abrupt_end() {
  const Recorder* const ready = recorder_if_ready();
  if (ready != nullptr && ready->plan().own_main && ready->plan().watch == protocol::Watch::calls) {
    Recorder::report_value(protocol::EventKind::call_ended, 0);
  }
}

int main_as_call(int count, char** arguments, char** environment) {
  gpulab_enter_phase(protocol::Phase::call);
  const int status = programs_main(count, arguments, environment);
  end_call();
  return status;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the C library's name.
extern "C" int __libc_start_main(Main* main, int count, char** arguments, void (*init)(),
                                 void (*fini)(), void (*loader_fini)(), void* stack_end) {
  programs_main = main;
  return real<Start>("__libc_start_main")(recorder().plan().own_main ? main_as_call : main, count,
                                          arguments, init, fini, loader_fini, stack_end);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's name is reserved.
extern "C" void exit(int status) noexcept {
  end_call();
  real<void(int)>("exit")(status);
  __builtin_unreachable();
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-*): the C library's names.
extern "C" void quick_exit(int status) noexcept {
  note_abrupt_end();
  real<void(int)>("quick_exit")(status);
  __builtin_unreachable();
}

extern "C" void _Exit(int status) noexcept {
  note_abrupt_end();
  ::syscall(SYS_exit_group, status);
  __builtin_unreachable();
}

extern "C" void _exit(int status) { _Exit(status); }
// NOLINTEND(bugprone-reserved-identifier,readability-*)
#pragma GCC visibility pop

}  // namespace gpulab::interposer
