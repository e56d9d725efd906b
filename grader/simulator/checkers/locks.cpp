#include "simulator/checkers/locks.hpp"

#include <algorithm>

namespace gpulab::checkers {
namespace {

constexpr std::size_t most_sections_of_a_lock = std::size_t{1} << 20U;

// The word that a lane's store or atomic finds, and the word that it leaves.
std::pair<U64, U64> change_made(const Access& access, unsigned lane) {
  const Instruction& instruction = access.instruction;
  const std::size_t size = std::min<std::size_t>(access.size_bytes, sizeof(U64));
  U64 before = 0;
  std::memcpy(&before, access.region.bytes + access.offsets[lane], size);
  U64 written = 0;
  if (access.act == Act::update) {
    written = instruction.update(before, access.context.value(instruction.sources[1], lane),
                                 access.context.value(instruction.sources[2], lane));
  } else {
    std::memcpy(&written, bytes_written(access, lane).data(), size);
  }
  return {before, written & (~U64{0} >> (64 - (8 * size)))};
}

// A library's locks are taken to be right, and so is one that is taken with .acquire.
bool may_take_lock(const Access& access) {
  const Instruction& instruction = access.instruction;
  return instruction.atomic_kind == AtomicKind::swaps && !instruction.acquires &&
         access.context.place_of(instruction).is_own() &&
         access.context.uses_of(instruction).in_branch;
}

}  // namespace

bool CriticalSection::has_fence_before(Time time, Scope scope) const {
  const Time fence = first_fence.at(static_cast<std::size_t>(scope));
  return fence != 0 && fence <= time;
}

bool CriticalSection::has_fence_after(Time time, Scope scope) const {
  return last_fence.at(static_cast<std::size_t>(scope)) > time;
}

void Locks::start_block(const Block& block) {
  if (block.resident_index >= held_.size()) held_.resize(block.resident_index + 1);
  for (const auto& [holder, section] : std::exchange(held_[block.resident_index], {}))
    taken_.erase(section.lock);
}

void Locks::pass_barrier(Time now) {
  for (auto& [holder, section] : held_[resident_index_]) {
    if (section.shared_from == 0) section.shared_from = now;
  }
}

void Locks::fence(U32 warp, Mask lanes, Scope scope, Time now) {
  for (auto& [holder, section] : held_[resident_index_]) {
    const bool is_holder = holder / warp_size == warp && has_lane(lanes, holder % warp_size);
    if (!is_holder && section.shared_from == 0) continue;
    for (std::size_t reach = 0; reach <= static_cast<std::size_t>(scope); ++reach) {
      if (section.first_fence.at(reach) == 0) section.first_fence.at(reach) = now;
      section.last_fence.at(reach) = now;
    }
  }
}

std::optional<Locks::Held> Locks::note_write(const Access& access, unsigned lane,
                                             Ordering& ordering) {
  std::map<U32, Held>& held = held_[resident_index_];
  const U32 thread = access.context.thread(lane);
  const U64 address = address_in(access, lane);
  const auto own = held.find(thread);
  if (own == held.end()) {
    if (!may_take_lock(access)) return std::nullopt;
    const auto [before, after] = change_made(access, lane);
    if (before != after && taken_.insert(address).second) {
      held[thread] = {{address, before, access.context.block.number, thread, ordering.now()}};
    }
    return std::nullopt;
  }
  if (own->second.lock != address || change_made(access, lane).second != own->second.free_value)
    return std::nullopt;

  Held released = std::move(held.extract(own).mapped());
  ordering.tick();
  released.end = ordering.now();
  taken_.erase(address);
  std::vector<CriticalSection>& finished = finished_[address];
  if (finished.size() < most_sections_of_a_lock)
    finished.push_back(static_cast<const CriticalSection&>(released));
  return released;
}

Locks::Held* Locks::section_of(U32 thread, Time now) {
  std::map<U32, Held>& held = held_[resident_index_];
  if (const auto own = held.find(thread); own != held.end()) return &own->second;
  return held.size() == 1 && held.begin()->second.includes(thread, now) ? &held.begin()->second
                                                                        : nullptr;
}

const CriticalSection* Locks::section_around(U64 lock, U64 block, U32 thread, Time time) const {
  const auto finished = finished_.find(lock);
  if (finished == finished_.end()) return nullptr;
  const auto found = std::ranges::upper_bound(finished->second, time, {}, &CriticalSection::end);
  return found != finished->second.end() && found->start <= time && found->block == block &&
                 found->includes(thread, time)
             ? &*found
             : nullptr;
}

}  // namespace gpulab::checkers
