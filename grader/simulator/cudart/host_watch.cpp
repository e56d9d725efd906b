#include "simulator/cudart/host_watch.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "simulator/machine/memory.hpp"

namespace gpulab::cudart {
namespace {

// A fault costs about ten microseconds, so these keep the cost in a process near a second.
constexpr U64 most_recent_steps = 512;  // Since work was last queued or waited for.
constexpr U64 most_faults_with_steps = 20'000;
constexpr U64 most_faults_by_page = 80'000;

// The pages that are open for this thread's one instruction.
thread_local std::array<U64, 4> stepping_pages{};

void set_access(Span pages, int protection) {
  ::mprotect(machine::pointer_to(pages.address), pages.size_bytes, protection);
}

Span page_at(U64 address) {
  const auto page_bytes = static_cast<U64>(::getpagesize());
  return {address / page_bytes * page_bytes, page_bytes};
}

#ifdef __x86_64__
bool is_write(const ucontext_t& context) { return (context.uc_mcontext.gregs[REG_ERR] & 2) != 0; }

bool set_stepping(ucontext_t& context, bool steps) {
  constexpr greg_t trap_flag = 0x100;
  greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
  flags = steps ? flags | trap_flag : flags & ~trap_flag;
  return true;
}
#else
// On other processors every access counts as a read, and only the first on each page is noted.
bool is_write(const ucontext_t& /*context*/) { return false; }
bool set_stepping(ucontext_t& /*context*/, bool /*steps*/) { return false; }
#endif

}  // namespace

void HostWatch::protect(const std::vector<Span>& pages) {
  if (pages.empty()) return;
  const std::scoped_lock lock(mutex_);
  is_active_ = true;
  recent_steps_ = 0;
  if (std::exchange(has_open_pages_, false)) {
    for (const Span span : protected_) set_access(span, PROT_NONE);
  }
  for (const Span span : pages) {
    if (protected_.insert(span).second) set_access(span, PROT_NONE);
  }
}

void HostWatch::lift() {
  if (!is_active_) return;
  const std::scoped_lock lock(mutex_);
  for (const Span span : std::exchange(protected_, {})) set_access(span, PROT_READ | PROT_WRITE);
  is_active_ = false;
  ++lifts_;
}

std::vector<HostWatch::Note> HostWatch::take_notes() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(notes_, {});
}

const Span* HostWatch::span_at(Span bytes) const {
  const auto found =
      std::ranges::find_if(protected_, [&](Span span) { return span.overlaps(bytes); });
  return found != protected_.end() ? &*found : nullptr;
}

bool HostWatch::on_fault(U64 address, ucontext_t& context) {
  const std::scoped_lock lock(mutex_);
  const Span* span = span_at({address, 1});
  // Another thread may have lifted the protection since the fault. Then trying again is enough.
  thread_local U64 known_lifts = 0;
  if (span == nullptr) return std::exchange(known_lifts, lifts_) != lifts_;

  notes_.push_back({address, is_write(context), callstack::capture()});
  set_access(++faults_ <= most_faults_by_page ? page_at(address) : *span, PROT_READ | PROT_WRITE);
  auto* const spare = std::ranges::find(stepping_pages, 0);
  if (spare != stepping_pages.end() && faults_ <= most_faults_with_steps &&
      ++recent_steps_ <= most_recent_steps && set_stepping(context, true)) {
    *spare = address;
  } else {
    has_open_pages_ = true;
  }
  return true;
}

bool HostWatch::on_step(ucontext_t& context) {
  if (stepping_pages[0] == 0) return false;
  const std::scoped_lock lock(mutex_);
  for (const U64 address : std::exchange(stepping_pages, {})) {
    // An open page must stay open, since another thread's system call may be using it.
    if (!has_open_pages_ && span_at({address, 1}) != nullptr)
      set_access(page_at(address), PROT_NONE);
  }
  return set_stepping(context, false);
}

void HostWatch::before_system_call(Span buffer, bool writes) {
  if (!is_active_) return;
  const std::scoped_lock lock(mutex_);
  if (span_at(buffer) == nullptr) return;
  notes_.push_back({buffer.address, writes, callstack::capture()});
  for (const Span span : protected_) {
    if (span.overlaps(buffer)) set_access(span, PROT_READ | PROT_WRITE);
  }
  has_open_pages_ = true;
}

HostWatch& host_watch() {
  static auto* const instance = new HostWatch;
  return *instance;
}

}  // namespace gpulab::cudart
