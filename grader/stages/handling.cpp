#include "stages/handling.hpp"

#include <algorithm>
#include <csignal>

#include "support/text.hpp"

namespace gpulab::stages {
namespace {

// The C library aborts with these when it finds memory damaged. That is a crash, not a report.
bool found_damage(std::string_view output) {
  constexpr std::array signs{"free(): ", "double free or corruption",
                             "munmap_chunk(): ", "*** stack smashing detected",
                             "*** buffer overflow detected"};
  return std::ranges::any_of(signs, [&](const char* sign) { return contains(output, sign); });
}

}  // namespace

std::string_view output_after_fault(const execution::CaseRun& run) {
  const execution::RunLog& log = run.log;
  const protocol::Event* fault = run.event(protocol::EventKind::fault);
  const std::uint64_t before =
      fault != nullptr ? std::max(fault->value, log.output_offset) - log.output_offset : 0;
  return std::string_view(log.output).substr(std::min<std::uint64_t>(before, log.output.size()));
}

Handling judge_handling(const execution::CaseRun& run) {
  if (run.event(protocol::EventKind::used_failed) != nullptr) return Handling::unchecked;
  if (run.passed()) return Handling::recovered;

  // A function whose arrays are on the device need not wait for its kernels. So a kernel's fault is
  // for its caller to notice, but no other failure is.
  if (run.step.state != protocol::CallState::finished) {
    const protocol::Event* fault = run.event(protocol::EventKind::fault);
    return fault != nullptr && fault->site.fault == protocol::Fault::kernel_fault
               ? Handling::reported
               : Handling::unchecked;
  }

  const std::string_view said = trim(output_after_fault(run));
  const Handling gave_up = said.empty() ? Handling::silent : Handling::reported;
  const auto& ending = run.step.ending;
  if (run.step.is_whole_run && !ending && !run.step.gave_answer) return Handling::silent;
  if (!ending) return run.step.returned != 0 ? gave_up : Handling::unchecked;
  if (ending->cause == protocol::Cause::exited) {
    return ending->code != 0 ? gave_up : Handling::silent;
  }
  const bool aborted = ending->cause == protocol::Cause::signalled && ending->code == SIGABRT;
  return aborted && !found_damage(said) ? gave_up : Handling::unchecked;
}

course::FaultClass class_of(protocol::Fault fault) {
  switch (fault) {
    case protocol::Fault::allocation:
      return course::FaultClass::allocation;
    case protocol::Fault::transfer:
      return course::FaultClass::transfer;
    case protocol::Fault::refused_launch:
    case protocol::Fault::kernel_fault:
    case protocol::Fault::program_build:
    case protocol::Fault::library_call:
      return course::FaultClass::launch;
    default:
      return course::FaultClass::device;
  }
}

}  // namespace gpulab::stages
