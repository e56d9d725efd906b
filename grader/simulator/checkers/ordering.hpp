// Says whether an earlier access is certain to come before what a thread does now, on any GPU.
//
// One clock ticks at every event that can order accesses. An access is ordered by the end of its
// launch, by a barrier of its block, by a sync of its warp (shuffles and votes count), or by a
// signal: a fence after it, then an atomic or volatile write, which another thread then reads.
//
// A thread that reads a signal is taken to have seen every signal up to that time, whatever its
// address. That costs a constant where vector clocks would grow with the grid. It can hide a race
// between users of different locks, but never invents one.
#pragma once

#include <unordered_map>

#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {

using Time = U32;

class Ordering {
 public:
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time launch_start() const { return launch_start_; }
  [[nodiscard]] Time turn_start() const { return turns_.back().start; }
  [[nodiscard]] Time last_barrier() const { return block_->barrier; }
  [[nodiscard]] Time last_full_sync(U32 warp) const { return block_->warps[warp].full_sync; }
  [[nodiscard]] bool has_overflowed() const { return now_ == ~Time{0}; }
  [[nodiscard]] U64 block_at(Time time) const;  // Its number.

  void tick() { now_ += has_overflowed() ? 0U : 1U; }
  void start_launch();
  void start_block(const Block& block);
  void start_turn(const Block& block);
  void pass_barrier();
  void sync_warp(U32 warp, Mask members, Mask live);
  void fence(U32 warp, Mask lanes, Scope scope);

  [[nodiscard]] bool has_just_fenced(U32 thread) const;  // Since its last barrier.
  void send_signal(U32 thread);
  void receive_signal(U32 thread, Time sent);
  // Every signal from before this has reached the thread.
  [[nodiscard]] Time horizon(U32 thread) const;

  // Of an access by thread `other`, of whichever block ran at that time, in this launch.
  [[nodiscard]] bool is_ordered(Time time, U32 other, U32 thread) const;

 private:
  // Accesses before these times, by a thread, its warp and its block, lie behind a fence.
  struct FenceTimes {
    Time own = 0;
    Time warp = 0;
    Time block = 0;

    bool operator==(const FenceTimes&) const = default;
  };
  template <typename T>
  using ByScope = std::array<T, 2>;

  struct Signal {
    Time sent;
    U32 thread;
    ByScope<FenceTimes> fenced;
  };

  struct ThreadClock {
    Time horizon = 0;
    ByScope<FenceTimes> fenced{};
    ByScope<FenceTimes> signalled{};
  };

  // What a warp or a block shares.
  struct GroupClock {
    Time horizon = 0;
    ByScope<bool> has_fence{};  // Since its last sync.
    ByScope<Time> fenced{};

    void sync(Time now);
  };

  struct WarpClock : GroupClock {
    Time full_sync = 0;
    Time any_sync = 0;
    std::vector<Row<Time>> seen;  // After partial syncs: how far each lane has seen each other.
  };

  struct BlockClock : GroupClock {
    Time barrier = 0;
    Time furthest_horizon = 0;
    std::vector<WarpClock> warps;
    std::vector<ThreadClock> threads;  // Empty until one fences or signals.
  };

  struct Turn {
    Time start;
    U64 block;
  };

  ThreadClock& clock_of(U32 thread);
  [[nodiscard]] bool was_signalled(Time time, U64 block, U32 other, U32 thread) const;

  Time now_ = 1;
  Time launch_start_ = 1;
  std::vector<BlockClock> blocks_;  // By seat.
  BlockClock* block_ = nullptr;
  std::vector<Turn> turns_;
  std::unordered_map<U64, std::vector<Signal>> signals_;  // By block.
};

}  // namespace gpulab::checkers
