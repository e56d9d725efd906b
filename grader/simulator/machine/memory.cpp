#include "simulator/machine/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "simulator/ptx/lexer.hpp"

namespace gpulab::machine {
namespace {

// This address is the same in every run, and is in the range where AddressSanitizer expects a
// program's own mappings.
constexpr U64 preferred_start = U64{0x2000} << 32U;

constexpr U64 least_gap_bytes = U64{2} << 20U;
constexpr U64 most_prepared_bytes = U64{4} << 30U;

U64 round_up(U64 value, U64 step) { return (value + step - 1) / step * step; }

U64 gap_around(U64 size_bytes) { return round_up(size_bytes + 1, least_gap_bytes); }

U64 count_undefined(const U8* marks, U64 size) {
  return size - static_cast<U64>(std::count(marks, marks + size, 0));
}

}  // namespace

Pages::Pages(U64 size_bytes, Use use, U64 wanted_address) {
  const U64 size = std::max<U64>(size_bytes, 1);
  void* start = ::mmap(pointer_to(wanted_address), size,
                       use == Use::data ? PROT_READ | PROT_WRITE : PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw ptx::Unsupported("more memory than this machine will give it");
  pages_ = {static_cast<U8*>(start), Unmap{size}};
}

void Pages::Unmap::operator()(U8* pages) const noexcept { ::munmap(pages, size_bytes); }

void Region::provide(U64 size) {
  const U64 half = round_up(size + 1, 64);
  storage = Pages(2 * half);
  bytes = storage.data();
  marks = bytes + half;
  size_bytes = size;
  undefined_bytes = 0;
  history.reset();
}

void Region::fill_with_poison(U8 poison) {
  std::memset(marks, undefined_mark | origin_here, size_bytes);
  undefined_bytes = size_bytes;
  if (!host_can_write()) {
    std::memset(bytes, poison, size_bytes);
    return;
  }
  for (U64 at = 0; at < size_bytes; at += 4) std::memcpy(bytes + at, &host_poison, 4);
}

void Region::define(U64 offset, U64 size) {
  if (!has_undefined_bytes()) return;
  count_undefined_bytes(0, count_undefined(marks + offset, size));
  std::memset(marks + offset, 0, size);
}

void Region::undefine(U64 offset, U64 size, Origin origin) {
  undefined_bytes += size - count_undefined(marks + offset, size);
  std::memset(marks + offset, undefined_mark | origin, size);
}

void Region::notice_host_writes(U64 offset, U64 size) {
  for (U64 at = offset / 4 * 4; at < offset + size; at += 4) {
    if (at + 4 > size_bytes || std::memcmp(bytes + at, &host_poison, 4) != 0) {
      define(at, std::min<U64>(4, size_bytes - at));
    }
  }
}

void copy_between(Region& to, U64 to_offset, const Region& from, U64 from_offset, U64 size) {
  std::memmove(to.bytes + to_offset, from.bytes + from_offset, size);
  if (from.undefined_bytes == 0 || from.host_can_write()) {
    to.define(to_offset, size);
    return;
  }
  to.undefined_bytes -= count_undefined(to.marks + to_offset, size);
  std::memmove(to.marks + to_offset, from.marks + from_offset, size);
  to.undefined_bytes += count_undefined(to.marks + to_offset, size);
}

Memory::Memory(U8 poison)
    : poison_(poison),
      reserved_(span_bytes, Pages::Use::addresses_only, preferred_start),
      start_(address_of(reserved_.data())),
      next_(round_up(start_ + (3 * window_bytes), least_gap_bytes)) {}

Region& Memory::allocate(Buffer about) {
  const U64 gap = gap_around(about.size_bytes);
  if (!is_device_address(next_ + (3 * gap))) {
    throw ptx::Unsupported("this many allocations in one process");
  }
  Region& region = regions_[next_ + gap];
  region.base = next_ + gap;
  region.size_bytes = about.size_bytes;
  region.about = std::move(about);
  next_ += 3 * gap;
  if (region.host_can_write()) prepare(region);
  if (region.about.space == Space::managed) managed_.insert(region.base);
  return region;
}

Region& Memory::adopt(Buffer about, U8* host_memory) {
  Region& region = regions_[address_of(host_memory)] = Region{std::move(about)};
  region.base = address_of(host_memory);
  region.size_bytes = region.about.size_bytes;
  region.storage = Pages(region.size_bytes);
  region.marks = region.storage.data();
  region.bytes = host_memory;
  return region;
}

void Memory::prepare(Region& region, bool poisoned) {
  if (region.bytes != nullptr) return;
  if (region.size_bytes > largest_buffer_bytes ||
      prepared_bytes_ + region.size_bytes > most_prepared_bytes) {
    throw ptx::Unsupported("more than 2 GiB of device memory in one buffer, or 4 GiB in all");
  }
  prepared_bytes_ += region.size_bytes;
  region.provide(region.size_bytes);
  if (region.host_can_write()) {
    region.bytes = pointer_to(region.base);
    if (::mprotect(region.bytes, region.size_bytes, PROT_READ | PROT_WRITE) != 0) {
      throw ptx::Unsupported("this many managed or pinned allocations at once");
    }
  }
  if (poisoned) region.fill_with_poison(poison_);
}

void Memory::release(Region& region, protocol::Stack where) {
  managed_.erase(region.base);
  if (!is_device_address(region.base)) {
    regions_.erase(region.base);
    return;
  }
  if (region.bytes != nullptr) prepared_bytes_ -= region.size_bytes;
  if (region.host_can_write()) {
    ::madvise(region.bytes, region.size_bytes, MADV_DONTNEED);
    ::mprotect(region.bytes, region.size_bytes, PROT_NONE);
  }
  region.about.released_at = std::move(where);
  region = {.about = std::move(region.about), .base = region.base, .released = true};
}

Region* Memory::find(U64 address) {
  auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) return nullptr;
  Region& region = (--after)->second;
  return address - region.base < region.size_bytes ? &region : nullptr;
}

const Region* Memory::nearest(U64 address) const {
  const auto distance = [&](const Region& region) {
    const U64 end = region.base + region.about.size_bytes;
    return address < region.base ? region.base - address : address - std::min(address, end);
  };
  const Region* best = nullptr;
  const auto consider = [&](const Region& region) {
    const U64 reach = is_device_address(region.base) ? gap_around(region.about.size_bytes) : 64;
    if (distance(region) < reach && (best == nullptr || distance(region) < distance(*best))) {
      best = &region;
    }
  };
  const auto after = regions_.upper_bound(address);
  if (after != regions_.begin()) consider(std::prev(after)->second);
  if (after != regions_.end()) consider(after->second);
  return best;
}

std::vector<Region*> Memory::live_regions() {
  std::vector<Region*> live;
  for (auto& [base, region] : regions_) {
    if (!region.released) live.push_back(&region);
  }
  return live;
}

Origin Memory::origin_of(const Buffer& buffer) {
  const std::scoped_lock lock(origins_mutex_);
  const std::span known = std::span(origins_).first(origin_count_);
  const auto index = static_cast<std::size_t>(std::ranges::find(known, buffer) - known.begin());
  if (index == origins_.size()) return origin_here;
  if (index == origin_count_) origins_.at(origin_count_++) = buffer;
  return static_cast<Origin>(index);
}

bool is_host_address(U64 address) {
  const auto page_bytes = static_cast<U64>(::sysconf(_SC_PAGESIZE));
  unsigned char resident = 0;
  return ::mincore(pointer_to(address / page_bytes * page_bytes), 1, &resident) == 0;
}

}  // namespace gpulab::machine
