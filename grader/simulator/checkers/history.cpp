#include "simulator/checkers/history.hpp"

#include <algorithm>

namespace gpulab::checkers {
namespace {

constexpr U32 largest_cell_bits = 4;
constexpr U64 most_cells = U64{1} << 26U;

U32 cell_bits_for(U32 size_bytes) {
  return std::min(static_cast<U32>(std::countr_zero(size_bytes)), largest_cell_bits);
}

}  // namespace

bool is_too_large_to_check(const Region& region, U32 size_bytes) {
  return region.size_bytes >> cell_bits_for(size_bytes) > most_cells;
}

History* history_of(Region& region, U32 size_bytes, U32 era) {
  if (History* usable = usable_history(region, size_bytes, era)) return usable;
  if (is_too_large_to_check(region, size_bytes)) return nullptr;

  auto finer = std::make_unique<History>();
  finer->cell_bits = cell_bits_for(size_bytes);
  finer->era = era;
  // The spare records keep a cell's three parts in different sets of the processor's cache.
  const U64 stride = (region.size_bytes >> finer->cell_bits) + 168;
  finer->pages = Pages(3 * stride * sizeof(AccessRecord));
  auto* const records = reinterpret_cast<AccessRecord*>(finer->pages.data());
  finer->cells = {records, records + stride, records + (2 * stride)};

  const auto* old = static_cast<const History*>(region.history.get());
  const U64 old_count = old != nullptr && old->era == era ? region.size_bytes >> old->cell_bits : 0;
  for (U64 index = 0; index < old_count; ++index) {
    const Cell cell = old->cells[index];
    if (cell.write.time() == 0 && cell.oldest_read.time() == 0) continue;
    const U64 count = U64{1} << (old->cell_bits - finer->cell_bits);
    const Cells parts = finer->cells.from(index * count);
    std::fill_n(parts.writes, count, cell.write);
    std::fill_n(parts.oldest_reads, count, cell.oldest_read);
    std::fill_n(parts.latest_reads, count, cell.latest_read);
  }
  region.history = std::move(finer);
  return static_cast<History*>(region.history.get());
}

}  // namespace gpulab::checkers
