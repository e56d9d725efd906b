// Where in the student's program the current thread is. Both preloaded libraries use this.
#pragma once

#include <array>

#include "protocol/trace.hpp"

namespace gpulab::callstack {

// Of fixed size, because a signal handler must not allocate.
struct Frames {
  std::array<std::uint64_t, 32> offsets{};
  std::uint64_t count = 0;
  int depth = 0;
};

// The program's own frames. A frame that recurs is listed once, so recursion makes few sites.
// Once either of these has been called, a signal handler may call the first.
Frames capture();
protocol::Stack program_stack();

bool is_in_program(const void* address);

}  // namespace gpulab::callstack
