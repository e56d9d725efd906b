// Decides whether two conflicting accesses of one launch are a race, and reports it.
//
// The race checker asks only about pairs that it cannot quickly see to be ordered. These are not
// races:
// - two writes of equal values;
// - two atomics, unless one is atomic only within its block and the other is in another block;
// - a volatile read and an atomic, or a volatile write and a volatile read that only decides a
// branch;
// - any volatile or atomic accesses to a flag, which is a word that some loop waits on;
// - an atomic, and a plain read that leads to an atomic on the same address, if the answer cannot
//   depend on that read. It cannot if the atomic's result is tested in turn, as in a
//   compare-and-swap loop. Nor can it if the read only skips an atomic that is harmless to repeat,
//   as in `if (x > *m) atomicMax(m, x)`.
//
// The last two may become known only later in the launch, so those races are reported at its end.
#pragma once

#include <unordered_set>

#include "simulator/checkers/history.hpp"
#include "simulator/checkers/locks.hpp"

namespace gpulab::checkers {

// One lane at one cell.
struct LaneAccess {
  const Access& access;
  unsigned lane;
  U32 offset;
  U32 size_bytes;
  AccessRecord record;
};

// It lasts for one launch.
class RaceJudge {
 public:
  RaceJudge(Machine& machine, Ordering& ordering) : machine_(&machine), ordering_(&ordering) {}

  [[nodiscard]] Locks& locks() { return locks_; }

  void judge(AccessRecord earlier, Act earlier_act, const LaneAccess& touch);
  void note_flag(const LaneAccess& touch);
  // Whether `earlier`, at the same cell, is an atomic or an access to a flag.
  [[nodiscard]] bool is_signal(AccessRecord earlier, const LaneAccess& touch) const;
  // The warp that made `read` now makes an atomic on the same address.
  void note_atomic_after(AccessRecord read, const Access& atomic);
  // Call this before a store or an atomic.
  void follow_locks(const Access& access);
  void finish();

 private:
  using RaceCause = protocol::RaceCause;
  using LinePair = std::pair<U32, U32>;  // A read's line comes first.

  struct Conflict {
    AccessRecord earlier;
    Act earlier_act;
    const LaneAccess& touch;
    LinePair lines;
    Scope scope;  // The narrowest that includes both threads.
  };
  struct Undecided {
    protocol::Defect race;
    U64 word{};
  };

  bool judge_by_locks(const Conflict& conflict);
  void judge_unordered(const Conflict& conflict);
  [[nodiscard]] protocol::Defect describe(const Conflict& conflict, RaceCause cause) const;
  void report(const Conflict& conflict, RaceCause cause);
  bool is_first_report(LinePair lines, Scope scope);

  Machine* machine_;
  Ordering* ordering_;
  Locks locks_;
  std::pair<LinePair, Scope> known_;          // The last race, which usually repeats many times.
  std::unordered_set<U64> flags_;             // Their addresses, in words.
  std::map<U32, bool> reads_before_atomics_;  // By line: whether the read is harmless.
  std::map<std::pair<LinePair, Scope>, Undecided> undecided_;
};

}  // namespace gpulab::checkers
