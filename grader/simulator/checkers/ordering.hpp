// Says whether an earlier access happens before what a thread does now, on every GPU.
//
// One clock ticks at every event that can order accesses. Four things order an access: the end of
// its launch, a barrier of its block, a sync of its warp (which shuffles and votes are too), and a
// signal. A signal is a fence after the access, followed by an atomic or volatile write that
// another thread then reads.
//
// A thread that reads a signal is assumed to have seen every signal up to that time, at any
// address. That takes constant memory, where vector clocks would grow with the grid. It can hide a
// race between threads that use different locks, but it never reports a false race.
#pragma once

#include <unordered_map>

#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {

using Time = U32;

// One value for Scope::block, and one for Scope::device.
template <typename T>
using ByScope = std::array<T, 2>;

class Ordering {
 public:
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time launch_start() const { return launch_start_; }
  [[nodiscard]] Time turn_start() const { return turns_.back().start; }
  [[nodiscard]] Time last_barrier() const { return block_->barrier; }
  [[nodiscard]] Time last_full_sync(U32 warp) const { return block_->warps[warp].full_sync; }
  [[nodiscard]] U64 running_block() const { return turns_.back().block; }
  [[nodiscard]] bool has_overflowed() const { return now_ == ~Time{0}; }
  [[nodiscard]] U64 block_at(Time time) const;  // The number of the block that ran then.

  void tick() { now_ += has_overflowed() ? 0U : 1U; }
  void advance_to(Time time) { now_ = std::max(now_, time); }
  void start_launch();
  void start_block(const Block& block);
  void start_turn(const Block& block);
  void pass_barrier();
  void sync_warp(U32 warp, Mask members, Mask live);
  void fence(U32 warp, Mask lanes, Scope scope);

  [[nodiscard]] bool has_just_fenced(U32 thread) const;  // Since its last barrier.
  void send_signal(U32 thread);
  void receive_signal(U32 thread, Time sent);
  // The thread has seen every signal from before this time.
  [[nodiscard]] Time horizon(U32 thread) const;

  // Whether an access that thread `other` made at `time`, in this launch, happens before what
  // `thread` does now. The first asks about barriers and syncs, and the second about signals.
  [[nodiscard]] bool is_synchronised(Time time, U32 other, U32 thread) const;
  [[nodiscard]] bool is_signalled(Time time, U32 other, U32 thread) const;

 private:
  // A fence covers the accesses that a thread, its warp and its block made before these times.
  struct FenceTimes {
    Time own = 0;
    Time warp = 0;
    Time block = 0;
    Time relayed = 0;  // It also covers what the block had signalled to the thread by this time.

    bool operator==(const FenceTimes&) const = default;
  };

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
  [[nodiscard]] static bool covers(const std::vector<Signal>& signals, Time seen, Scope scope,
                                   Time time, U32 other);

  Time now_ = 1;
  Time launch_start_ = 1;
  std::vector<BlockClock> blocks_;  // By resident block.
  BlockClock* block_ = nullptr;
  std::vector<Turn> turns_;
  std::unordered_map<U64, std::vector<Signal>> signals_;  // By block.
};

}  // namespace gpulab::checkers
