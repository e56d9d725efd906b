// What the simulator saw go wrong, as facts. The grader puts them into words.
#pragma once

#include "protocol/trace.hpp"

namespace gpulab::protocol {

struct Dim {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  // The coordinates of element number `index`, where x varies fastest.
  [[nodiscard]] Dim place_of(std::uint64_t index) const {
    return {static_cast<std::uint32_t>(index % x), static_cast<std::uint32_t>(index / x % y),
            static_cast<std::uint32_t>(index / x / y)};
  }
  static auto fields(auto& self) { return std::tie(self.x, self.y, self.z); }
};

// A line of device code, in a file as the compiler named it.
struct Line {
  std::string file;
  std::uint32_t number = 0;

  auto operator<=>(const Line&) const = default;
  static auto fields(auto& self) { return std::tie(self.file, self.number); }
};

enum class Act : std::uint8_t { read, write, update };

// A thread, and where it is.
struct Actor {
  std::vector<Line> lines;  // The student's own, innermost first.
  Dim block;
  Dim thread;
  Act act = Act::read;

  static auto fields(auto& self) { return std::tie(self.lines, self.block, self.thread, self.act); }
};

enum class Space : std::uint8_t {
  none,
  global,
  managed,
  pinned,
  heap,
  constant,
  shared,
  local,
  host  // Only as the origin of an unwritten value. `allocated_at` is the copy that uploaded it.
};

// An allocation or a variable.
struct Buffer {
  Space space = Space::none;
  std::string name;  // Of a variable.
  std::uint64_t size_bytes = 0;
  Stack allocated_at;
  Stack released_at;
  std::string
      argument;  // Of the lab's function, if the grader has placed this array on the device.

  auto operator<=>(const Buffer&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.space, self.name, self.size_bytes, self.allocated_at, self.released_at,
                    self.argument);
  }
};

// Where the host has queued some work. `host` stands for an access by the host's own code.
enum class Queue : std::uint8_t { host, default_stream, stream, non_blocking_stream, graph };

// A launch, a copy, a memset or a library's call.
struct Work {
  std::string name;  // Of the kernel or the call.
  bool is_kernel = false;
  Queue queue = Queue::host;
  Stack stack;

  static auto fields(auto& self) {
    return std::tie(self.name, self.is_kernel, self.queue, self.stack);
  }
};

// Why two accesses in one kernel race.
enum class RaceCause : std::uint8_t {
  unordered,
  only_volatile,
  block_scope,  // They are atomic, but only within their own blocks.
  read_before_atomic,
  no_acquire_fence,
  no_release_fence,
  copy_in_flight,  // `other` has started an asynchronous copy, and nothing has waited for it.
};

enum class DefectKind : std::uint8_t {
  out_of_bounds,
  wild_pointer,     // The address is near no buffer. `offset` is the address.
  outside_surface,  // Along the axis `detail`, `offset` is not from 0 to `size_bytes`.
  misaligned,
  use_after_free,
  host_pointer_on_device,
  device_pointer_on_host,
  race,
  stream_race,  // Between `work` and `other_work`, which was queued first.
  undefined_arithmetic,
  undefined_branch,
  undefined_address,
  undefined_shuffle,  // `actor` shuffled it from a lane that had exited, and `other` uses it.
  undefined_copied,   // Copied to the host. That is a defect only if the answer depends on it.
  barriers_differ,    // `other` waits at another barrier.
  barrier_skipped,    // `other` skipped the barrier.
  barrier_deadlock,   // `other` waits somewhere else, for ever.
  failed_assertion,   // `detail` is the condition.
  trap,
  stack_overflow,
  // `work` is the kernel, and `detail` names the limit. `offset` is what the launch asked for, and
  // `size_bytes` is the most that it may ask for.
  refused_launch,
  budget_exhausted,    // `offset` is the budget.
  too_large_to_check,  // A buffer is too large to check for races. That is not a defect.
  unsupported,         // `detail` names the missing feature.
};

struct Defect {
  DefectKind kind = DefectKind::unsupported;
  std::string kernel;  // Empty if the host did it.
  Actor actor;
  Actor other;
  Buffer buffer;
  std::int64_t offset = 0;  // In the buffer.
  std::uint64_t size_bytes = 0;
  std::string detail;  // If the host did it: the call.
  RaceCause cause = RaceCause::unordered;
  Work work;
  Work other_work;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.kernel, self.actor, self.other, self.buffer, self.offset,
                    self.size_bytes, self.detail, self.cause, self.work, self.other_work);
  }
};

}  // namespace gpulab::protocol
