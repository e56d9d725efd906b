// The observers that find defects. They do not depend on each other. To add one, see
// docs/architecture.md.
#pragma once

#include <cstring>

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
std::unique_ptr<Observer> async_copy_checker();

// What a lane of a store is about to write.
inline std::array<U8, 32> bytes_written(const Access& access, unsigned lane) {
  std::array<U8, 32> bytes{};
  for (std::size_t i = 0; i < access.instruction.elements; ++i) {
    const std::size_t size = access.size_bytes / access.instruction.elements;
    const U64 value = access.context.value(access.instruction.sources[i + 1], lane);
    std::memcpy(&bytes.at(i * size), &value, size);
  }
  return bytes;
}

inline U64 address_in(const Access& access, unsigned lane) {
  return access.region.base + access.offsets[lane];
}

inline bool is_host_pointer(const InvalidAccess& invalid) {
  return invalid.nearest == nullptr &&
         !invalid.context.machine.memory().is_device_address(invalid.address) &&
         is_host_address(invalid.address);
}

// Reports each kind of defect once for each line.
inline void report_invalid_access(const InvalidAccess& invalid, DefectKind kind) {
  const Context& context = invalid.context;
  if (!context.machine.is_first_report(kind, context.place_of(invalid.instruction).own_line))
    return;
  context.machine.report(
      {.kind = kind,
       .actor = context.machine.actor(context, invalid.instruction, invalid.lane, invalid.act),
       .buffer = invalid.nearest != nullptr ? invalid.nearest->about : Buffer{},
       .offset = invalid.offset,
       .size_bytes = invalid.size_bytes});
}

}  // namespace gpulab::checkers
