// What the library knows of the calling thread, and of its parallel region.
#pragma once

#include <algorithm>
#include <utility>

#include "omp_schedule/team.hpp"

#define EXPORT extern "C" [[gnu::visibility("default")]]

namespace gpulab::omp_schedule {

using Body = void(void*);
using Count = unsigned long long;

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

  [[nodiscard]] Count value_at(Count iteration) const {
    return iteration >= iterations ? end : first + (iteration * step);
  }
};

struct Region {
  Body* body;
  void* data;
  std::optional<Loop> loop;  // Of a combined `parallel for` or `parallel sections`.
  bool is_outermost;
  Team team;
  std::atomic<int> moved_tasks = 0;  // Those that ran on another thread than their creator's.
};

// The task that a thread is running. One that runs on its creator's thread counts as a part of its
// creator.
struct RunningTask {
  int number{};                // Unique within the region.
  int last_child_thread = -1;  // Where its latest child ran.
  bool keeps_children = false;
};

// One thread's state in its innermost parallel region.
struct Member {
  static constexpr int most_early_turns = 64;  // For each thread, in one region.

  Region* region{};
  int thread{};
  int size{};
  std::optional<Loop> loop;
  Count next_chunk = static_cast<Count>(thread);
  RunningTask task{-1 - thread};
  int singles = 0;
  int early_turns = 0;
  int held_locks = 0;
  bool has_turn = false;
  bool has_detached_tasks = false;

  void wait_for_turn() {
    if (region->is_outermost) region->team.wait_for_turn(thread);
    has_turn = region->is_outermost;
  }

  // Gives each of the other threads a turn, though this one has not reached a barrier.
  void let_others_run() {
    if (!has_turn || held_locks != 0 || ++early_turns > most_early_turns) return;
    region->team.pass_turn(thread, size);
    wait_for_turn();
  }

  void wait_at_barrier() {
    loop.reset();
    if (std::exchange(has_turn, false)) region->team.wait_at_barrier(thread, size);
  }
};

// Null in a region that this library has not started.
Member* member();

}  // namespace gpulab::omp_schedule
