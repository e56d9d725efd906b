// Notices the host's accesses to pinned and managed memory that queued work may use.
//
// The pages are protected, so an access faults. The handler notes the address and the stack, and
// lets that one instruction through with the processor's trap flag. That is slow, so after some
// hundreds of accesses it opens each page at its first fault. The notes are therefore a sample.
// Every note is a real access, but some accesses get none.
//
// A system call does not fault on a protected page; it fails. host_io.cpp opens the pages first.
#pragma once

#include <atomic>
#include <csignal>
#include <mutex>
#include <set>

#include "callstack/callstack.hpp"
#include "simulator/cudart/vector_clock.hpp"

namespace gpulab::cudart {

struct Span {
  U64 address = 0;
  U64 size_bytes = 0;

  auto operator<=>(const Span&) const = default;
  [[nodiscard]] bool overlaps(const Span& other) const {
    return address < other.address + other.size_bytes && other.address < address + size_bytes;
  }
};

class HostWatch {
 public:
  struct Note {
    U64 address{};
    bool writes{};
    callstack::Frames frames;
  };

  // The spans must be whole pages.
  void protect(const std::vector<Span>& pages);
  void lift();
  std::vector<Note> take_notes();

  // For the signal handlers. Each returns false if the signal has another cause.
  bool on_fault(U64 address, ucontext_t& context);
  bool on_step(ucontext_t& context);
  void before_system_call(Span buffer, bool writes);

 private:
  [[nodiscard]] const Span* span_at(Span bytes) const;

  std::recursive_mutex mutex_;
  std::set<Span> protected_;
  std::atomic<bool> is_active_ = false;
  bool has_open_pages_ = false;
  U64 lifts_ = 0;
  U64 faults_ = 0;
  U64 recent_steps_ = 0;
  std::vector<Note> notes_;
};

// Made when the library loads, and never destroyed.
HostWatch& host_watch();

}  // namespace gpulab::cudart
