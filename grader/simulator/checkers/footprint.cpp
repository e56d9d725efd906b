#include "simulator/checkers/footprint.hpp"

#include <algorithm>

namespace gpulab::checkers {
namespace {

// The touches of 64 neighbouring bytes.
struct Touches {
  U64 read;
  U64 write;
  U64 rewrite;
  U64 atomic;
  U64 signal;

  [[nodiscard]] Act act_at(U64 bit) const {
    if ((atomic & bit) != 0) return Act::update;
    return ((write | rewrite) & bit) != 0 ? Act::write : Act::read;
  }
};

// A kernel that reads a word before its own atomic, as in `if (x > *m) atomicMax(m, x)`, is judged
// within its launch. Then other kernels may read that word too.
U64 conflicting_bytes(const Touches& earlier, const Touches& later, bool both_are_kernels) {
  const auto unreadable = [&](const Touches& side) {
    return side.write | (side.atomic & ~(both_are_kernels ? side.read : 0));
  };
  return (later.read & unreadable(earlier)) | (earlier.read & unreadable(later)) |
         (later.write & (earlier.write | earlier.rewrite | earlier.atomic)) |
         (later.atomic & (earlier.write | earlier.rewrite)) | (later.rewrite & earlier.atomic);
}

Touch touch_of(const Access& access, unsigned lane) {
  const Instruction& instruction = access.instruction;
  if (access.act == Act::update)
    return instruction.scope == Scope::system ? Touch::signal : Touch::atomic;
  if (instruction.order != Order::plain) return Touch::signal;
  if (access.act == Act::read) return Touch::read;
  return std::memcmp(bytes_written(access, lane).data(), access.region.bytes + access.offsets[lane],
                     access.size_bytes) == 0
             ? Touch::rewrite
             : Touch::write;
}

}  // namespace

void Footprint::add(U64 address, U64 size_bytes, Touch touch) {
  for (const U64 end = address + size_bytes; address < end;) {
    if (recent_ == nullptr || recent_number_ != address / page_bytes) {
      recent_number_ = address / page_bytes;
      recent_ = &pages_[recent_number_];
    }
    const U64 count = std::min(end - address, 64 - (address % 64));
    recent_->bits[address % page_bytes / 64][static_cast<std::size_t>(touch)] |=
        ~U64{0} >> (64 - count) << (address % 64);
    recent_->is_only_read &= touch == Touch::read;
    address += count;
  }
}

std::optional<Footprint::Conflict> Footprint::conflict_with(const Footprint& later) {
  if (pages_.empty()) return std::nullopt;
  std::optional<Conflict> found;
  const auto end = later.pages_.upper_bound(pages_.rbegin()->first);
  for (auto theirs = later.pages_.lower_bound(pages_.begin()->first); theirs != end; ++theirs) {
    const auto own = pages_.find(theirs->first);
    if (own == pages_.end() || (own->second.is_only_read && theirs->second.is_only_read)) continue;
    for (std::size_t i = 0; i < own->second.bits.size(); ++i) {
      auto first = std::bit_cast<Touches>(own->second.bits[i]);
      const auto second = std::bit_cast<Touches>(theirs->second.bits[i]);
      if ((has_fence || later.has_fence) &&
          ((first.atomic | first.signal) & (second.atomic | second.signal)) != 0) {
        return std::nullopt;
      }
      if (const U64 bytes = conflicting_bytes(first, second, is_kernel && later.is_kernel);
          bytes != 0 && !found) {
        const U64 bit = bytes & (0 - bytes);
        found = {(own->first * page_bytes) + (64 * i) + static_cast<U64>(std::countr_zero(bit)),
                 first.act_at(bit), second.act_at(bit)};
      }
      first.rewrite |= first.write & second.rewrite;
      first.write &= ~second.rewrite;
      own->second.bits[i] = std::bit_cast<Bits>(first);
    }
  }
  return found;
}

void FootprintRecorder::on_access(const Access& access) {
  const Buffer& buffer = access.region.about;
  if (buffer.space == Space::shared ||
      &access.region == &access.context.machine.program().parameters() ||
      access.region.base == access.context.machine.grid_workspace()) {
    return;
  }
  for (const unsigned lane : Lanes{access.lanes}) {
    footprint_->add(address_in(access, lane), access.size_bytes, touch_of(access, lane));
  }
}

void FootprintRecorder::on_fence(const Context& /*context*/, Scope scope) {
  if (footprint_ != nullptr && scope != Scope::block) footprint_->has_fence = true;
}

}  // namespace gpulab::checkers
