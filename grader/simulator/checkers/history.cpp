#include "simulator/checkers/history.hpp"

#include <algorithm>

namespace gpulab::checkers {

constexpr U32 largest_cell_bits = 4;
constexpr U64 most_cells = U64{1} << 26U;

History* history_of(Region& region, U32 size_bytes, U32 era) {
  auto* old = static_cast<History*>(region.history.get());
  const U32 bits = std::min(static_cast<U32>(std::countr_zero(size_bytes)), largest_cell_bits);
  if (old != nullptr && old->era == era && old->cell_bits <= bits) [[likely]] {
    return old;
  }
  const U64 count = region.size_bytes >> bits;
  if (count > most_cells) return nullptr;

  auto finer = std::make_unique<History>();
  finer->pages = Pages(count * sizeof(Cell));
  finer->cell_bits = bits;
  finer->era = era;
  const U64 old_count = old != nullptr && old->era == era ? region.size_bytes >> old->cell_bits : 0;
  for (U64 index = 0; index < old_count; ++index) {
    const Cell& cell = old->cells()[index];
    const U64 parts = U64{1} << (old->cell_bits - bits);
    if (cell.write.time() != 0 || cell.reads[0].time() != 0) {
      std::fill_n(finer->cells() + (index * parts), parts, cell);
    }
  }
  region.history = std::move(finer);
  return static_cast<History*>(region.history.get());
}

}  // namespace gpulab::checkers
