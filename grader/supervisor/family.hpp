// The supervisor's descendants: what they use, and how to stop them all.
//
// The supervisor adopts orphans, so no process can leave the family. Signals go to processes one by
// one, never to "all", because outside a sandbox that would be all of the user's.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <vector>

namespace gpulab::supervisor {

// A process or a thread, as /proc describes it.
struct Task {
  pid_t id = 0;
  pid_t parent = 0;  // Of a thread: its process.
  char state = '?';
  double cpu_seconds = 0;
  std::uint32_t threads = 0;
  std::uint64_t resident_bytes = 0;
};

std::vector<Task> descendants();
std::vector<Task> threads_of(const std::vector<Task>& processes);

// Exact, and cheap enough to ask for often. It does not change while they are all stopped.
std::chrono::nanoseconds cpu_time_of(const std::vector<Task>& processes);

// The size of their open memory files. That memory is in no process's resident size unless it is
// mapped.
std::uint64_t bytes_in_memory_files(const std::vector<Task>& processes);

void signal_all(const std::vector<Task>& processes, int signal);

// Sends SIGSTOP. True if every thread had already stopped.
bool stop_all(const std::vector<Task>& processes);

// Returns when none is left.
void kill_descendants();

}  // namespace gpulab::supervisor
