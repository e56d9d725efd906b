// What the race checker remembers of each piece of memory.
#pragma once

#include "simulator/checkers/ordering.hpp"

namespace gpulab::checkers {

// A volatile read that only decides a branch counts as atomic, since it looks at a flag.
enum class AccessKind : U8 { plain, volatile_data, atomic, block_atomic };

// One access to a cell of memory. It fits in one word, so that it can stay in a register.
class AccessRecord {
 public:
  // In the high half of the word. The low half is the time.
  static constexpr U32 thread_bits = 1023;
  static constexpr U32 kind_bits = 3U << 10U;

  AccessRecord() = default;
  // `trait` is what updates() returns for a write, and is_only_tested() for a read.
  AccessRecord(Time time, U32 thread, AccessKind access_kind, bool trait, U32 line)
      : bits_(time | (U64{thread} << 32U) | (static_cast<U64>(access_kind) << 42U) |
              (static_cast<U64>(trait) << 44U) | (U64{line} << 45U)) {}

  [[nodiscard]] U64 bits() const { return bits_; }
  [[nodiscard]] Time time() const { return static_cast<Time>(bits_); }  // 0 for no access.
  [[nodiscard]] U32 thread() const { return high_half() & thread_bits; }
  [[nodiscard]] U32 warp() const { return thread() / warp_size; }
  [[nodiscard]] bool is(AccessKind access_kind) const {
    return (high_half() & kind_bits) >> 10U == static_cast<U32>(access_kind);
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
  [[nodiscard]] U32 high_half() const { return static_cast<U32>(bits_ >> 32U); }

  U64 bits_ = 0;
};

// The times from which most accesses are known to be ordered, without a call to Ordering.
struct KnownOrder {
  Time before;
  Time turn_start;
  Time barrier;
  Time warp_sync;

  // For one lane, or for a vector of them.
  template <typename Lanes>
  [[nodiscard]] auto covers_in_launch(Lanes time, Lanes other, Lanes thread) const {
    return (time >= turn_start) & ((other == thread) | (time < barrier) |
                                   ((time < warp_sync) & ((other ^ thread) / warp_size == 0)));
  }
  [[nodiscard]] bool covers(AccessRecord earlier, AccessRecord mine) const {
    return earlier.time() < before ||
           covers_in_launch(earlier.time(), earlier.thread(), mine.thread()) != 0;
  }
};

// The last write to a piece of memory, the oldest read that may still matter, and the latest read.
struct Cell {
  AccessRecord& write;
  AccessRecord& oldest_read;
  AccessRecord& latest_read;

  [[nodiscard]] std::array<AccessRecord, 2> reads() const { return {oldest_read, latest_read}; }
  void add_read(AccessRecord mine, const KnownOrder& known_order) const {
    (known_order.covers(oldest_read, mine) ? oldest_read : latest_read) = mine;
  }
  void forget_reads() const { oldest_read = latest_read = {}; }
};

// Neighbouring cells' writes lie side by side, and so do their reads of either kind.
struct Cells {
  AccessRecord* writes = nullptr;
  AccessRecord* oldest_reads = nullptr;
  AccessRecord* latest_reads = nullptr;

  [[nodiscard]] Cell operator[](U64 index) const {
    return {writes[index], oldest_reads[index], latest_reads[index]};
  }
  [[nodiscard]] Cells from(U64 index) const {
    return {writes + index, oldest_reads + index, latest_reads + index};
  }
};

// A cell is as large as the smallest access so far.
struct History : Attachment {
  Pages pages;
  Cells cells;
  U32 cell_bits = 0;
  U32 era = 0;
};

// The region's history, if it is of this era and its cells are small enough for an access of this
// size.
inline History* usable_history(const Region& region, U32 size_bytes, U32 era) {
  auto* history = static_cast<History*>(region.history.get());
  return history != nullptr && history->era == era && 1U << history->cell_bits <= size_bytes
             ? history
             : nullptr;
}

bool is_too_large_to_check(const Region& region, U32 size_bytes);

// Like usable_history(), but makes one if there is none. A history from an earlier era is emptied
// first. Null if the region is too large to check.
History* history_of(Region& region, U32 size_bytes, U32 era);

}  // namespace gpulab::checkers
