// The calls that g++ makes of an OpenMP runtime, where they leave a choice to it. See team.hpp.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "omp_schedule/member.hpp"
#include "support/real_function.hpp"

extern "C" {
int omp_get_thread_num();
int omp_get_num_threads();
int omp_get_level();
}

namespace gpulab::omp_schedule {
namespace {

constexpr int processors = 4;

thread_local Member* innermost = nullptr;
thread_local int innermost_level = 0;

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
  own.wait_at_barrier();
  innermost = outer;
  innermost_level = outer_level;
}

void run_region(Body* body, void* data, unsigned threads, unsigned flags,
                std::optional<Loop> loop = {}) {
  static auto* const parallel = real<void(Body*, void*, unsigned, unsigned)>("GOMP_parallel");
  static auto* const start_runtime = real<int()>("omp_get_max_threads");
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
  *from = static_cast<T>(loop.value_at(start));
  *to = static_cast<T>(loop.value_at(start + std::min(loop.chunk, loop.iterations - start)));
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
  if (own != nullptr) own->wait_at_barrier();
  barrier();
  if (own != nullptr) own->wait_for_turn();
}

void after_lock() {
  if (Member* own = member()) ++own->held_locks;
}

void after_unlock() {
  if (Member* own = member()) {
    --own->held_locks;
    own->let_others_run();
  }
}

}  // namespace

Member* member() { return innermost_level == omp_get_level() ? innermost : nullptr; }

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

}  // namespace gpulab::omp_schedule
