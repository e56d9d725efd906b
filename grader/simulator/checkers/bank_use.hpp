// How an access falls on the banks of shared memory.
//
// That is slow to work out. But the warps of a block usually repeat one pattern at different
// addresses, so the last few patterns are remembered.
#pragma once

#include "simulator/checkers/offsets.hpp"

namespace gpulab::checkers {

constexpr U32 quad_bytes = 16;  // The widest load.

struct BankUse {
  U32 address_count = 0;  // Of different ones.
  U32 extra_passes = 0;
  // If each lane read sixteen bytes. Nothing unless the addresses are multiples of that apart.
  std::optional<U32> extra_passes_of_quads;
};

class BankUseCache {
 public:
  const BankUse& of(const Access& access) {
    const U32 start = access.offsets[0] & ~((bank_count * bank_bytes) - 1);
    Entry& entry = entries_[address_of(&access.instruction) / sizeof(Instruction) % entry_count];
    U32 differences = (entry.lanes ^ access.lanes) | (entry.size_bytes ^ access.size_bytes);
    for (unsigned lane = 0; lane < warp_size; ++lane)
      differences |= entry.offsets[lane] ^ (access.offsets[lane] - start);
    if (differences == 0) return entry.use;

    for (unsigned lane = 0; lane < warp_size; ++lane)
      entry.offsets[lane] = access.offsets[lane] - start;
    entry.lanes = access.lanes;
    entry.size_bytes = access.size_bytes;
    const Offsets offsets(access);
    entry.use = {offsets.count(), offsets.extra_passes(access.size_bytes)};
    U32 spread = 0;
    for (const U32 offset : access.offsets) spread |= offset - access.offsets[0];
    if (spread % quad_bytes == 0)
      entry.use.extra_passes_of_quads = offsets.extra_passes(quad_bytes);
    return entry.use;
  }

 private:
  static constexpr std::size_t entry_count = 64;

  struct Entry {
    Row<U32> offsets{};  // Less a multiple of the banks' width.
    Mask lanes = 0;
    U32 size_bytes = 0;
    BankUse use;
  };

  std::array<Entry, entry_count> entries_{};  // By instruction.
};

}  // namespace gpulab::checkers
