// Recognises locks, and checks the fences of their critical sections.
//
// A thread takes a lock when it changes a word with an exchange or a compare-and-swap, and branches
// on the result. It releases the lock when it writes the old value back. Two threads may take a
// lock in either order, so each needs a fence after it takes the lock and another before it
// releases it. A flag goes only one way, and its reader needs no fence here.
#pragma once

#include "simulator/checkers/ordering.hpp"

namespace gpulab::checkers {

struct CriticalSection {
  U64 lock = 0;  // Its address.
  U64 free_value = 0;
  U64 block = 0;
  U32 holder = 0;
  Time start = 0;
  Time end = 0;
  Time shared_from = 0;  // After a barrier, the holder's whole block is inside. 0 if there is none.
  ByScope<Time> first_fence{};
  ByScope<Time> last_fence{};

  [[nodiscard]] bool includes(U32 thread, Time time) const {
    return thread == holder || (shared_from != 0 && time >= shared_from);
  }
  [[nodiscard]] bool has_fence_before(Time time, Scope scope) const;
  [[nodiscard]] bool has_fence_after(Time time, Scope scope) const;
};

class Locks {
 public:
  struct Held : CriticalSection {
    // An access that is a race unless a fence comes between it and the release.
    struct Unreleased {
      Time time;
      Scope scope;
      std::pair<U32, U32> lines;
      protocol::Defect race;
    };
    std::optional<Unreleased> unreleased;
  };

  void start_block(const Block& block);
  void start_turn(const Block& block) { resident_index_ = block.resident_index; }
  void pass_barrier(Time now);
  void fence(U32 warp, Mask lanes, Scope scope, Time now);

  // Whether this write or atomic could take or release a lock.
  [[nodiscard]] bool may_concern(const Access& access) const {
    return access.instruction.atomic_kind == AtomicKind::swaps || !held_[resident_index_].empty();
  }
  // Call this before a lane writes or updates memory. Returns the section that this ends, if any.
  std::optional<Held> note_write(const Access& access, unsigned lane, Ordering& ordering);

  // The section that a thread of the running block is in. Null if there is none.
  Held* section_of(U32 thread, Time now);
  // The finished section of this lock in which a thread made an access. Null if there is none.
  [[nodiscard]] const CriticalSection* section_around(U64 lock, U64 block, U32 thread,
                                                      Time time) const;

 private:
  // By resident block, and then by holder. Of nested locks, only the outermost is followed.
  std::vector<std::map<U32, Held>> held_;
  U32 resident_index_ = 0;
  std::set<U64> taken_;
  std::unordered_map<U64, std::vector<CriticalSection>> finished_;  // By lock, in order of time.
};

}  // namespace gpulab::checkers
