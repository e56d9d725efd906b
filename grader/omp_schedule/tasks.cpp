// Tasks. Each one runs to its end as soon as it is created, so its dependences are always met.
//
// It runs on another thread if one is idle. The runtime and Archer know nothing of such a task, so
// this file tells ThreadSanitizer what OpenMP orders: the task comes after its creation and its
// dependences, and before a wait for it. Where that is simplified, it orders more than OpenMP does.
// That can hide a race, but cannot invent one.
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "omp_schedule/member.hpp"
#include "support/real_function.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the libraries' names.
extern "C" {
int omp_in_final();
void __tsan_acquire(void* clock);
void __tsan_release(void* clock);
}

namespace gpulab::omp_schedule {
namespace {

using CopyData = void(void*, void*);

constexpr int most_moved_tasks = 2000;  // In one region. Each costs two changes of thread.

// The flags that g++ passes.
constexpr unsigned is_final = 1U << 1U;
constexpr unsigned has_dependences = 1U << 3U;
constexpr unsigned counts_up = 1U << 8U;
constexpr unsigned gives_grain_size = 1U << 9U;
constexpr unsigned may_be_deferred = 1U << 10U;
constexpr unsigned has_no_group = 1U << 11U;
constexpr unsigned has_reduction = 1U << 12U;
constexpr unsigned is_strict = 1U << 14U;

// ThreadSanitizer keeps a vector clock for any address that is released.
enum class Clock : std::uint8_t { children, all_tasks, readers, writers };

void* clock_of(Clock kind, int task = 0, const void* variable = nullptr) {
  static std::array<std::array<std::uint64_t, 4>, 4093> clocks{};
  const std::uint64_t key = reinterpret_cast<std::uintptr_t>(variable) +
                            (std::uint64_t{1009} * static_cast<unsigned>(task));
  return &clocks.at(key % clocks.size()).at(static_cast<std::size_t>(kind));
}

// Calls visit(variable, writes) for each item of a `depend` clause. The list has one of two
// layouts: {all, writers, items...}, or {0, all, writers, exclusive writers, readers, items...}.
// Any items after the readers are dependence objects, which start with their variable's address.
template <typename Visit>
void for_each_dependence(void** list, const Visit& visit) {
  if (list == nullptr) return;
  const auto count = [&](int at) { return reinterpret_cast<std::uintptr_t>(list[at]); };
  const bool is_short = count(0) != 0;
  const std::span<void*> items(list + (is_short ? 2 : 5), count(is_short ? 0 : 1));
  if (items.empty()) return;
  const std::size_t writers = is_short ? count(1) : count(2) + count(3);
  const std::size_t plain = is_short ? items.size() : writers + count(4);
  for (std::size_t i = 0; i < items.size(); ++i)
    visit(i < plain ? items[i] : *static_cast<void**>(items[i]), i < writers || i >= plain);
}

void come_after_dependences(int parent, void** dependences) {
  for_each_dependence(dependences, [&](const void* variable, bool writes) {
    __tsan_acquire(clock_of(Clock::writers, parent, variable));
    if (writes) __tsan_acquire(clock_of(Clock::readers, parent, variable));
  });
}

void come_before_dependents(int parent, void** dependences) {
  for_each_dependence(dependences, [&](const void* variable, bool writes) {
    __tsan_release(clock_of(writes ? Clock::writers : Clock::readers, parent, variable));
  });
}

// A task's own copy of its firstprivate variables. run_task frees it.
void* copy_of(void* data, CopyData* copy, long size, long alignment) {
  const auto unit = static_cast<std::size_t>(std::max(alignment, 16L));
  void* own = std::aligned_alloc(unit, ((static_cast<std::size_t>(size) / unit) + 1) * unit);
  if (own == nullptr) std::abort();
  if (copy != nullptr) {
    copy(own, data);
  } else if (size != 0) {
    std::memcpy(own, data, static_cast<std::size_t>(size));
  }
  return own;
}

// Two children in a row never run on the same thread, if that can be helped.
std::optional<int> thread_for_child(Member& own) {
  Region& region = *own.region;
  if (!region.is_outermost || own.held_locks != 0 || own.task.keeps_children ||
      region.moved_tasks >= most_moved_tasks)
    return std::nullopt;
  std::optional<int> thread = region.team.next_idle_thread(own.size);
  if (!thread) {
    own.let_others_run();
    thread = region.team.next_idle_thread(own.size);
  }
  if (thread == own.task.last_child_thread) thread.reset();
  own.task.last_child_thread = thread.value_or(own.thread);
  return thread;
}

void run_task(Member& own, Body* body, void* data, void** dependences, bool may_move) {
  const int parent = own.task.number;
  const auto run_here = [&] {
    come_after_dependences(parent, dependences);
    body(data);
    std::free(data);
    come_before_dependents(parent, dependences);
  };
  const auto run_moved = [&] {
    Member& other = *member();
    const RunningTask waiting = std::exchange(other.task, {++other.region->moved_tasks});
    __tsan_acquire(data);
    run_here();
    __tsan_release(clock_of(Clock::children, parent));
    __tsan_release(clock_of(Clock::all_tasks));
    other.task = waiting;
  };
  const std::optional<int> thread = may_move ? thread_for_child(own) : std::nullopt;
  if (thread) __tsan_release(data);
  if (!thread || !own.region->team.run_on(*thread, std::ref(run_moved))) run_here();
}

template <typename T>
using Taskloop = void(Body*, void*, CopyData*, long, long, unsigned, unsigned long, int, T, T, T);

// A task's data starts with the first and the end value of its part of the loop.
template <typename T>
void run_taskloop(Taskloop<T>* runtime, Body* body, void* data, CopyData* copy, long size,
                  long alignment, unsigned flags, unsigned long wanted, T first, T end, T step) {
  Member* own = member();
  if (own == nullptr || (flags & (is_final | has_reduction | is_strict)) != 0 ||
      omp_in_final() != 0) {
    if (own != nullptr) own->task.keeps_children = true;
    runtime(body, data, copy, size, alignment, own != nullptr ? flags & ~may_be_deferred : flags,
            wanted, 0, first, end, step);
    return;
  }
  const Loop loop = Loop::of<T>((flags & counts_up) != 0, first, end, step, 1);
  const Count asked = wanted == 0                       ? static_cast<Count>(own->size)
                      : (flags & gives_grain_size) != 0 ? loop.iterations / wanted
                                                        : wanted;
  const Count tasks = std::min(std::max<Count>(asked, 1), loop.iterations);
  for (Count task = 0, done = 0; task < tasks; ++task) {
    T* bounds = static_cast<T*>(copy_of(data, copy, size, alignment));
    bounds[0] = static_cast<T>(loop.value_at(done));
    done += (loop.iterations - done) / (tasks - task);
    bounds[1] = static_cast<T>(loop.first + (done * loop.step));
    run_task(*own, body, bounds, nullptr, (flags & may_be_deferred) != 0);
  }
  if ((flags & has_no_group) == 0) __tsan_acquire(clock_of(Clock::all_tasks));
}

}  // namespace

EXPORT void GOMP_task(Body* body, void* data, CopyData* copy, long size, long alignment,
                      bool may_defer, unsigned flags, void** dependences, int priority,
                      void* detach) {
  Member* own = member();
  void** listed = (flags & has_dependences) != 0 ? dependences : nullptr;
  if (own != nullptr) {
    // Only the runtime can wait for a detached task, or say that a task is final.
    own->has_detached_tasks |= detach != nullptr;
    if (!own->has_detached_tasks && (flags & is_final) == 0 && omp_in_final() == 0) {
      run_task(*own, body, copy_of(data, copy, size, alignment), listed, may_defer);
      return;
    }
    if (own->has_detached_tasks) own->region->team.run_freely();
    come_after_dependences(own->task.number, listed);
    may_defer &= own->has_detached_tasks;
  }
  REAL(GOMP_task)(body, data, copy, size, alignment, may_defer, flags, dependences, priority,
                  detach);
}

#define WRAP_TASKLOOP(name, T)                                                                    \
  EXPORT void name(Body* body, void* data, CopyData* copy, long size, long alignment,             \
                   unsigned flags, unsigned long wanted, int /*priority*/, T first, T end,        \
                   T step) {                                                                      \
    run_taskloop(REAL(name), body, data, copy, size, alignment, flags, wanted, first, end, step); \
  }

WRAP_TASKLOOP(GOMP_taskloop, long)
WRAP_TASKLOOP(GOMP_taskloop_ull, Count)

EXPORT void GOMP_taskwait() {
  REAL(GOMP_taskwait)();
  if (const Member* own = member()) __tsan_acquire(clock_of(Clock::children, own->task.number));
}

EXPORT void GOMP_taskwait_depend(void** dependences) {
  REAL(GOMP_taskwait_depend)(dependences);
  if (const Member* own = member()) come_after_dependences(own->task.number, dependences);
}

EXPORT void GOMP_taskgroup_end() {
  REAL(GOMP_taskgroup_end)();
  __tsan_acquire(clock_of(Clock::all_tasks));
}

// The runtime finds a task's part of a reduction only on the thread that registered it.
EXPORT void GOMP_taskgroup_reduction_register(void* reductions) {
  if (Member* own = member()) own->task.keeps_children = true;
  REAL(GOMP_taskgroup_reduction_register)(reductions);
}

}  // namespace gpulab::omp_schedule
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
