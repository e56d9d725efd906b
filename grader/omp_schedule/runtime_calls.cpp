// The calls that g++ makes of an OpenMP runtime, where they leave a choice to it. See team.hpp.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <optional>
#include <utility>

#include "omp_schedule/team.hpp"

#define EXPORT extern "C" [[gnu::visibility("default")]]

// The real function that a wrapper of this name stands in for.
#define REAL(name)                                                                              \
  ([] {                                                                                         \
    static auto* const function = reinterpret_cast<decltype(name)*>(::dlsym(RTLD_NEXT, #name)); \
    return function;                                                                            \
  }())

extern "C" {
int omp_get_thread_num();
int omp_get_num_threads();
int omp_get_level();
}

namespace gpulab::omp_schedule {
namespace {

using Body = void(void*);
using Count = unsigned long long;

constexpr int processors = 4;
constexpr int most_lock_turns = 64;  // For each thread, in one region.

// A loop's values are kept unsigned, and wrap around where they are negative.
struct Loop {
  Count first = 0;
  Count step = 1;
  Count end = 0;
  Count iterations = 0;
  Count chunk = 1;

  template <typename T>
  static Loop of(bool goes_up, T first, T end, T step, T chunk) {
    const auto distance = static_cast<Count>(goes_up ? end - first : first - end);
    const Count stride = goes_up ? static_cast<Count>(step) : 0 - static_cast<Count>(step);
    const bool is_empty = goes_up ? first >= end : first <= end;
    return {static_cast<Count>(first), static_cast<Count>(step), static_cast<Count>(end),
            is_empty ? 0 : ((distance - 1) / stride) + 1,
            static_cast<Count>(std::max<T>(chunk, 1))};
  }
};

struct Region {
  Body* body;
  void* data;
  std::optional<Loop> loop;  // Of a combined `parallel for` or `parallel sections`.
  bool is_outermost;
  Team team;
};

// One thread's state in its innermost parallel region.
struct Member {
  Region* region{};
  int thread{};
  int size{};
  std::optional<Loop> loop;
  Count next_chunk = static_cast<Count>(thread);
  int singles = 0;
  int lock_turns = 0;
  int held_locks = 0;
  bool has_turn = false;

  void wait_for_turn() {
    if (region->is_outermost) region->team.wait_for_turn(thread);
    has_turn = region->is_outermost;
  }
  void pass_turn(bool is_at_barrier) {
    if (std::exchange(has_turn, false)) region->team.pass_turn(thread, size, is_at_barrier);
  }
};

thread_local Member* innermost = nullptr;
thread_local int innermost_level = 0;

// Null in a region that this library has not started.
Member* member() { return innermost_level == omp_get_level() ? innermost : nullptr; }

// Without Archer, ThreadSanitizer would see races in every correct program.
void require_archer() {
  static const bool is_loaded = [] {
    const char* archer = std::getenv("OMP_TOOL_LIBRARIES");
    return archer != nullptr && ::dlopen(archer, RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  }();
  if (is_loaded) return;
  std::fputs("The OpenMP runtime did not load Archer.\n", stderr);
  ::_exit(1);
}

void run_member(void* data) {
  auto* region = static_cast<Region*>(data);
  Member own{region, omp_get_thread_num(), omp_get_num_threads(), region->loop};
  Member* const outer = std::exchange(innermost, &own);
  const int outer_level = std::exchange(innermost_level, omp_get_level());
  own.wait_for_turn();
  region->body(region->data);
  own.pass_turn(true);
  innermost = outer;
  innermost_level = outer_level;
}

void run_region(Body* body, void* data, unsigned threads, unsigned flags,
                std::optional<Loop> loop = {}) {
  static auto* const parallel = reinterpret_cast<void (*)(Body*, void*, unsigned, unsigned)>(
      ::dlsym(RTLD_NEXT, "GOMP_parallel"));
  static auto* const start_runtime =
      reinterpret_cast<int (*)()>(::dlsym(RTLD_NEXT, "omp_get_max_threads"));
  start_runtime();
  require_archer();
  Region region{body, data, loop, omp_get_level() == 0};
  parallel(run_member, &region, threads, flags);
}

template <typename T>
bool next_chunk(Member& own, T* from, T* to) {
  const Loop loop = own.loop.value_or(Loop{});
  const Count start =
      std::exchange(own.next_chunk, own.next_chunk + static_cast<Count>(own.size)) * loop.chunk;
  if (start >= loop.iterations) {
    own.loop.reset();
    return false;
  }
  *from = static_cast<T>(loop.first + (start * loop.step));
  *to = static_cast<T>(loop.iterations - start <= loop.chunk
                           ? loop.end
                           : loop.first + ((start + loop.chunk) * loop.step));
  return true;
}

template <typename T>
bool start_loop(Member& own, const Loop& loop, T* from, T* to) {
  own.loop = loop;
  own.next_chunk = static_cast<Count>(own.thread);
  return next_chunk(own, from, to);
}

Loop loop_over_sections(unsigned count) { return Loop::of<Count>(true, 1, Count{count} + 1, 1, 1); }

void at_barrier(void (*barrier)()) {
  Member* own = member();
  if (own != nullptr) {
    own->loop.reset();
    own->pass_turn(true);
  }
  barrier();
  if (own != nullptr) own->wait_for_turn();
}

void after_lock() {
  if (Member* own = member()) ++own->held_locks;
}

void after_unlock() {
  Member* own = member();
  if (own == nullptr || --own->held_locks != 0 || !own->has_turn ||
      ++own->lock_turns > most_lock_turns)
    return;
  own->pass_turn(false);
  own->wait_for_turn();
}

// A held-back task's data starts with this, and the program's own data follows at `offset`.
struct HeldTask {
  Body* body;
  void (*copy)(void*, void*);
  void* data;
  std::size_t size;
  std::size_t offset;
  Team* team;

  static void copy_into(void* to, void* from) {
    const HeldTask& task = *new (to) HeldTask(*static_cast<HeldTask*>(from));
    void* own = static_cast<char*>(to) + task.offset;
    if (task.copy != nullptr) {
      task.copy(own, task.data);
    } else if (task.size != 0) {
      std::memcpy(own, task.data, task.size);
    }
  }

  static void run(void* data) {
    const HeldTask& task = *static_cast<HeldTask*>(data);
    const std::uint32_t number = task.team->start_task();
    task.body(static_cast<char*>(data) + task.offset);
    task.team->after_task(number);
  }
};

}  // namespace

// A program that asks how many processors there are gets the same answer on every machine.
EXPORT int omp_get_num_procs() { return processors; }
EXPORT int get_nprocs() { return processors; }
EXPORT void omp_set_dynamic(int /*is_on*/) {}

EXPORT void GOMP_parallel(Body* body, void* data, unsigned threads, unsigned flags) {
  run_region(body, data, threads, flags);
}

// The runtime still serves the loops that were not started here, such as `ordered` ones.
#define WRAP_NEXT(name, T)                                                                  \
  EXPORT bool name(T* from, T* to) { /* NOLINT(bugprone-macro-parentheses) */               \
    Member* own = member();                                                                 \
    return own != nullptr && own->loop ? next_chunk(*own, from, to) : REAL(name)(from, to); \
  }

#define WRAP_CHUNKED_LOOP(schedule)                                                               \
  WRAP_NEXT(GOMP_loop_##schedule##_next, long)                                                    \
  WRAP_NEXT(GOMP_loop_ull_##schedule##_next, Count)                                               \
  EXPORT bool GOMP_loop_##schedule##_start(long first, long end, long step, long chunk,           \
                                           long* from, long* to) {                                \
    Member* own = member();                                                                       \
    return own != nullptr                                                                         \
               ? start_loop(*own, Loop::of(step > 0, first, end, step, chunk), from, to)          \
               : REAL(GOMP_loop_##schedule##_start)(first, end, step, chunk, from, to);           \
  }                                                                                               \
  EXPORT bool GOMP_loop_ull_##schedule##_start(bool up, Count first, Count end, Count step,       \
                                               Count chunk, Count* from, Count* to) {             \
    Member* own = member();                                                                       \
    return own != nullptr                                                                         \
               ? start_loop(*own, Loop::of(up, first, end, step, chunk), from, to)                \
               : REAL(GOMP_loop_ull_##schedule##_start)(up, first, end, step, chunk, from, to);   \
  }                                                                                               \
  EXPORT void GOMP_parallel_loop_##schedule(Body* body, void* data, unsigned threads, long first, \
                                            long end, long step, long chunk, unsigned flags) {    \
    run_region(body, data, threads, flags, Loop::of(step > 0, first, end, step, chunk));          \
  }

WRAP_CHUNKED_LOOP(dynamic)
WRAP_CHUNKED_LOOP(guided)
WRAP_CHUNKED_LOOP(nonmonotonic_dynamic)
WRAP_CHUNKED_LOOP(nonmonotonic_guided)

EXPORT unsigned GOMP_sections_next() {
  Member* own = member();
  if (own == nullptr || !own->loop) return REAL(GOMP_sections_next)();
  unsigned section = 0;
  unsigned end = 0;
  return next_chunk(*own, &section, &end) ? section : 0;
}

EXPORT unsigned GOMP_sections_start(unsigned count) {
  Member* own = member();
  if (own == nullptr) return REAL(GOMP_sections_start)(count);
  unsigned section = 0;
  unsigned end = 0;
  return start_loop(*own, loop_over_sections(count), &section, &end) ? section : 0;
}

EXPORT void GOMP_parallel_sections(Body* body, void* data, unsigned threads, unsigned count,
                                   unsigned flags) {
  run_region(body, data, threads, flags, loop_over_sections(count));
}

// The last thread gets the first, since `master` and a loop's first chunk go to thread 0.
EXPORT bool GOMP_single_start() {
  Member* own = member();
  return own != nullptr ? own->thread == own->size - 1 - (own->singles++ % own->size)
                        : REAL(GOMP_single_start)();
}

EXPORT void GOMP_barrier() { at_barrier(REAL(GOMP_barrier)); }
EXPORT void GOMP_loop_end() { at_barrier(REAL(GOMP_loop_end)); }
EXPORT void GOMP_sections_end() { at_barrier(REAL(GOMP_sections_end)); }

// A call that takes no argument ignores the one that it is given.
#define WRAP_LOCK(lock, unlock)     \
  EXPORT void lock(void* which) {   \
    REAL(lock)(which);              \
    after_lock();                   \
  }                                 \
  EXPORT void unlock(void* which) { \
    REAL(unlock)(which);            \
    after_unlock();                 \
  }

// NOLINTBEGIN(readability-identifier-naming): the library's names.
WRAP_LOCK(GOMP_critical_start, GOMP_critical_end)
WRAP_LOCK(GOMP_critical_name_start, GOMP_critical_name_end)
// NOLINTEND(readability-identifier-naming)
WRAP_LOCK(omp_set_lock, omp_unset_lock)
WRAP_LOCK(omp_set_nest_lock, omp_unset_nest_lock)

// In these, one thread waits for another in the middle of its turn.
#define WRAP_WAIT(Result, name)                                 \
  EXPORT Result name() {                                        \
    if (Member* own = member()) own->region->team.run_freely(); \
    return REAL(name)();                                        \
  }

// NOLINTBEGIN(readability-identifier-naming): the library's names.
WRAP_WAIT(void, GOMP_ordered_start)
WRAP_WAIT(void*, GOMP_single_copy_start)
// NOLINTEND(readability-identifier-naming)

EXPORT void GOMP_task(Body* body, void* data, void (*copy)(void*, void*), long size, long alignment,
                      bool may_defer, unsigned flags, void** dependences, int priority,
                      void* detach) {
  Member* own = member();
  if (own == nullptr || !may_defer || detach != nullptr || own->size == 1 ||
      !own->region->team.holds_back_next_task()) {
    REAL(GOMP_task)(body, data, copy, size, alignment, may_defer, flags, dependences, priority,
                    detach);
    return;
  }
  Team& team = own->region->team;
  constexpr long header_bytes = 64;
  static_assert(sizeof(HeldTask) <= header_bytes);
  const long offset = std::max(alignment, header_bytes);
  HeldTask task{body, copy, data, static_cast<std::size_t>(size), static_cast<std::size_t>(offset),
                &team};
  const std::uint32_t started = team.started_tasks();
  REAL(GOMP_task)(HeldTask::run, &task, HeldTask::copy_into, offset + size, offset, true, flags,
                  dependences, priority, detach);
  team.after_task_creation(started);
}

}  // namespace gpulab::omp_schedule
