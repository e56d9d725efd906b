// The observers that find defects. None knows of another.
#pragma once

#include "simulator/machine/machine.hpp"

namespace gpulab::checkers {

using namespace machine;  // NOLINT(google-build-using-namespace): they speak of nothing else.

// These explain an access that the machine has refused, and cost nothing otherwise.
std::unique_ptr<Observer> bounds_checker();
std::unique_ptr<Observer> alignment_checker();
std::unique_ptr<Observer> lifetime_checker();
std::unique_ptr<Observer> host_pointer_checker();

std::unique_ptr<Observer> race_checker(Machine& machine);
std::unique_ptr<Observer> undefined_value_checker();
std::unique_ptr<Observer> barrier_checker();

inline bool is_host_pointer(const Stray& stray) {
  return stray.nearest == nullptr &&
         !stray.context.machine.memory().is_device_address(stray.address) &&
         is_host_address(stray.address);
}

// Once for each kind and line.
inline void report_stray(const Stray& stray, DefectKind kind) {
  const Context& context = stray.context;
  if (!context.machine.is_news(kind, context.place_of(stray.instruction).own_line)) return;
  context.machine.report(
      {.kind = kind,
       .actor = context.machine.actor(context, stray.instruction, stray.lane, stray.act),
       .buffer = stray.nearest != nullptr ? stray.nearest->about : Buffer{},
       .offset = stray.offset,
       .size_bytes = stray.size_bytes});
}

}  // namespace gpulab::checkers
