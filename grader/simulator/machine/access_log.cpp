#include "simulator/machine/access_log.hpp"

#include <algorithm>
#include <thread>

namespace gpulab::machine {

AccessLog::AccessLog(Region& region, std::size_t workers)
    : region_(&region), workers_(workers), pages_((region.size_bytes / page_bytes) + 1) {
  saved_.provide(region.size_bytes);
  for (Worker& worker : workers_) worker.touches = Pages(pages_.size() * sizeof(Touches));
}

void AccessLog::start() {
  ++launch_;
  saved_.undefined_bytes = region_->undefined_bytes;
  for (Worker& worker : workers_) {
    for (const U32 number : worker.pages) {
      Page& page = pages_[number];
      page.workers.store(0, std::memory_order_relaxed);
      page.is_being_saved.store(false, std::memory_order_relaxed);
      page.is_saved.store(false, std::memory_order_relaxed);
    }
    worker.pages.clear();
  }
}

inline AccessLog::Bits& AccessLog::bits_for(std::size_t worker, U32 page, bool writes) {
  Touches& touches = touches_of(worker, page);
  if (touches.launch != launch_) {
    touches = {launch_};
    workers_[worker].pages.push_back(page);
    pages_[page].workers |= 1U << worker;
  }
  if (writes && !std::exchange(touches.has_written, true)) save(page);
  return writes ? touches.written : touches.read;
}

void AccessLog::add(std::size_t worker, const Access& access, bool writes) {
  constexpr U32 page_words = page_bytes / word_bytes;
  // Bit i of `words` stands for word `first + i`.
  const auto add_words = [&](U32 first, U64 words) {
    const auto add_group = [&](U32 word, U64 group) {
      if (group != 0) bits_for(worker, word / page_words, writes)[word % page_words / 64] |= group;
    };
    add_group(first, words << (first % 64));
    add_group(first + 64, words >> 1U >> (63 - (first % 64)));
  };
  if (access.is_row && access.size_bytes == word_bytes && access.row_start % word_bytes == 0) {
    add_words(access.row_start / word_bytes, access.lanes);
    return;
  }
  // The lanes' words are usually close together.
  U32 lowest = ~U32{0};
  for (const U32 offset : access.offsets) lowest = std::min(lowest, offset / word_bytes);
  U32 farthest = 0;
  U32 near = 0;
  U32 far = 0;
  for (const U32 offset : access.offsets) {
    const U32 distance = (offset / word_bytes) - lowest;
    const U32 is_far = 0 - (distance / 32 % 2);
    farthest |= distance;
    near |= (1U << (distance % 32)) & ~is_far;
    far |= (1U << (distance % 32)) & is_far;
  }
  if (farthest < 64 && access.size_bytes <= word_bytes && access.region.base % word_bytes == 0) {
    add_words(lowest, near | (U64{far} << 32U));
    return;
  }
  for (const unsigned lane : Lanes{access.lanes}) {
    const U32 first = access.offsets[lane] / word_bytes;
    const U32 last = (access.offsets[lane] + access.size_bytes - 1) / word_bytes;
    add_words(first, (U64{2} << (last - first)) - 1);
  }
}

// No worker writes to a page until one of them has saved it.
void AccessLog::save(U32 page) {
  if (!pages_[page].is_being_saved.exchange(true)) {
    copy_page(page, *region_, saved_);
    pages_[page].is_saved = true;
  }
  while (!pages_[page].is_saved) std::this_thread::yield();
}

void AccessLog::copy_page(U32 page, const Region& from, const Region& to) const {
  const U64 start = U64{page} * page_bytes;
  const U64 size = std::min<U64>(page_bytes, region_->size_bytes - start);
  std::memcpy(to.bytes + start, from.bytes + start, size);
  if (saved_.undefined_bytes != 0) {
    std::memcpy(to.marks + start, from.marks + start, size);
  } else if (&to == region_) {
    std::memset(to.marks + start, 0, size);
  }
}

bool AccessLog::has_conflict() const {
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    for (const U32 page : workers_[worker].pages) {
      const U32 sharers = pages_[page].workers;
      if (!pages_[page].is_saved || std::has_single_bit(sharers) || first_lane(sharers) != worker)
        continue;
      Touches others;
      U64 conflicts = 0;
      for (const unsigned sharer : Lanes{sharers}) {
        const Touches& own = touches_of(sharer, page);
        for (std::size_t i = 0; i < own.read.size(); ++i) {
          conflicts |= (own.written[i] & (others.read[i] | others.written[i])) |
                       (own.read[i] & others.written[i]);
          others.read[i] |= own.read[i];
          others.written[i] |= own.written[i];
        }
      }
      if (conflicts != 0) return true;
    }
  }
  return false;
}

void AccessLog::undo_writes() const {
  for (const Worker& worker : workers_) {
    for (const U32 page : worker.pages) {
      if (pages_[page].is_saved) copy_page(page, saved_, *region_);
    }
  }
  region_->undefined_bytes = saved_.undefined_bytes;
}

}  // namespace gpulab::machine
