// What the race checker remembers of each piece of memory.
#pragma once

#include "simulator/checkers/ordering.hpp"

namespace gpulab::checkers {

// A volatile read that only decides a branch counts as atomic, since it looks at a flag.
enum class AccessKind : U8 { plain, volatile_data, atomic, block_atomic };

// One access to a cell of memory. It fits in one word, so that it can stay in a register.
class AccessRecord {
 public:
  AccessRecord() = default;
  // `trait` is what updates() returns for a write, and is_only_tested() for a read.
  AccessRecord(Time time, U32 thread, AccessKind access_kind, bool trait, U32 line)
      : bits_(time | (U64{thread} << 32U) | (static_cast<U64>(access_kind) << 42U) |
              (static_cast<U64>(trait) << 44U) | (U64{line} << 45U)) {}

  [[nodiscard]] Time time() const { return static_cast<Time>(bits_); }  // 0 for no access.
  [[nodiscard]] U32 thread() const { return (bits_ >> 32U) & 1023U; }
  [[nodiscard]] U32 warp() const { return thread() / warp_size; }
  [[nodiscard]] bool is(AccessKind access_kind) const {
    return ((bits_ >> 42U) & 3U) == static_cast<U64>(access_kind);
  }
  [[nodiscard]] bool is_atomic() const { return ((bits_ >> 43U) & 1U) != 0; }  // Of either scope.
  [[nodiscard]] bool updates() const { return ((bits_ >> 44U) & 1U) != 0; }
  [[nodiscard]] bool is_only_tested() const {
    return updates();
  }  // The value only decides a branch.
  [[nodiscard]] U32 line() const { return static_cast<U32>(bits_ >> 45U); }

  // Given lane 0's record, returns the record of another lane.
  [[nodiscard]] AccessRecord for_lane(unsigned lane) const {
    AccessRecord moved = *this;
    moved.bits_ += U64{lane} << 32U;
    return moved;
  }

 private:
  U64 bits_ = 0;
};

// The times from which most accesses are known to be ordered, without a call to Ordering.
struct KnownOrder {
  Time before;
  Time turn_start;
  Time barrier;
  Time warp_sync;

  [[nodiscard]] bool covers(AccessRecord earlier, AccessRecord mine) const {
    if (earlier.time() < before) return true;
    if (earlier.time() < turn_start) return false;
    return earlier.thread() == mine.thread() || earlier.time() < barrier ||
           (earlier.time() < warp_sync && earlier.warp() == mine.warp());
  }
};

struct Cell {
  AccessRecord write;
  std::array<AccessRecord, 2> reads;  // The oldest that may still matter, and the latest.

  void add_read(AccessRecord mine, const KnownOrder& known_order) {
    reads[known_order.covers(reads[0], mine) ? 0 : 1] = mine;
  }
};

// A cell is as large as the smallest access so far.
struct History : Attachment {
  Pages pages;
  U32 cell_bits = 0;
  U32 era = 0;

  [[nodiscard]] Cell* cells() const { return reinterpret_cast<Cell*>(pages.data()); }
};

// Returns the region's history, with cells small enough for an access of this size. A history from
// an earlier era is emptied first. Null if the region is too large to check.
History* history_of(Region& region, U32 size_bytes, U32 era);

}  // namespace gpulab::checkers
