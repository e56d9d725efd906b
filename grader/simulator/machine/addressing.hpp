// Finds the regions that a warp's addresses lie in, and tells the observers of each access.
//
// A GPU does not notice some invalid accesses, such as one just past a buffer. The machine reports
// those to the observers and skips them. An access that would fault on a GPU ends the kernel.
#pragma once

#include "simulator/machine/machine.hpp"

namespace gpulab::machine {

// Those that the instruction's first source names.
void find_addresses(const Instruction& instruction, const Context& context, Row<U64>& addresses);

// Tells the observers, and calls `work`, for each region that the active lanes touch. Returns the
// lanes whose access is invalid.
Mask for_each_access(const Instruction& instruction, const Context& context, Act act, U32 size,
                     const Row<U64>& addresses, Mask active,
                     const std::function<void(const Access&)>& work);

// The bytes from an address to the end of its region, for printf. Empty if there is none.
std::span<const U8> bytes_from(const Context& context, unsigned lane, U64 address);

// The rest is for_each_region(), which is inlined into each handler, and its parts.

// A range of addresses, and the region that holds their bytes.
struct Target {
  Region* region = nullptr;
  U64 base = 0;
  U64 size_bytes = 0;
  U32 lane_stride = 0;  // Not 0 for local memory.
};

[[gnu::always_inline]] inline Target target_of(const Context& context, U64 address) {
  const Memory& memory = context.machine.memory();
  const U64 in_windows = address - memory.shared_window();
  Region* region = nullptr;
  if (in_windows >= 2 * Memory::window_bytes) {
    region = context.machine.region_at(address);
  } else if (in_windows >= Memory::window_bytes) {
    return {&context.warp.local, memory.local_window(), context.frame->local_end(),
            context.warp.local_stride};
  } else {
    constexpr U64 half_stride = U64{1} << (Memory::shared_stride_bits - 1);
    region = context.machine.shared_region(
        context.block, (in_windows + half_stride) >> Memory::shared_stride_bits);
  }
  return region != nullptr ? Target{region, region->base, region->size_bytes} : Target{};
}

inline U64 start_of(Window window, const Memory& memory) {
  return window == Window::shared  ? memory.shared_window()
         : window == Window::local ? memory.local_window()
                                   : 0;
}

// The lanes' offsets from the start of a target. An offset of 2^32 or more is given as all ones,
// which is outside every buffer.
[[gnu::always_inline]] inline void find_offsets(const Row<U64>& addresses, U64 start,
                                                Row<U32>& offsets) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < vectors::narrow_count; ++i) {
    const vectors::Wide first = vectors::wide(&addresses)[2 * i] - start;
    const vectors::Wide second = vectors::wide(&addresses)[(2 * i) + 1] - start;
    vectors::narrow(&offsets)[i] =
        vectors::halves<0>(first, second) | vectors::Narrow(vectors::halves<1>(first, second) != 0);
  }
}

// What the offsets of an access have in common.
enum class Layout : U8 { some_invalid, uniform, row, scattered };

// Also gives the lanes that are not part of the access the offset of one that is.
[[gnu::always_inline]] inline Layout examine(Row<U32>& offsets, Mask lanes, U32 size,
                                             const Target& target) {
  const unsigned first = first_lane(lanes) % warp_size;
  const U32 usual = offsets[first];
  if (U64{usual} + size > target.size_bytes || ((target.base + usual) & (size - 1)) != 0)
    return Layout::some_invalid;
  vectors::Narrow* const parts = vectors::narrow(&offsets);
  const auto all = [&](const auto& test) { return (lanes & ~vectors::mask_of(test)) == 0; };
  const auto last = static_cast<U32>(target.size_bytes - size);
  const U32 start = usual - (first * size);
  Layout layout = Layout::scattered;
  if (!std::has_single_bit(lanes) &&
      all([&](unsigned i) { return parts[i] - (vectors::narrow_lanes(i) * size) == start; }) &&
      U64{start} + (U64{warp_size} * size) <= target.size_bytes) {
    layout = Layout::row;
  } else if (all([&](unsigned i) { return parts[i] == usual; })) {
    layout = Layout::uniform;
  } else if (!all([&](unsigned i) {
               return (parts[i] <= last) & (((parts[i] ^ usual) & (size - 1)) == 0);
             })) {
    return Layout::some_invalid;
  }
  if (lanes != all_lanes) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < vectors::narrow_count; ++i)
      parts[i] = vectors::select(lanes, i, parts[i], vectors::Narrow{} + usual);
  }
  if (target.lane_stride == 0) return layout;
  for (unsigned lane = 0; lane < warp_size; ++lane) offsets[lane] += lane * target.lane_stride;
  return Layout::scattered;
}

// For a valid access to one region. The observers are not told of local memory.
template <typename Work>
[[gnu::always_inline]] inline void notify_and_work(const Instruction& instruction,
                                                   const Context& context, Act act, U32 size,
                                                   Mask lanes, const Target& target,
                                                   const Row<U32>& offsets, Layout layout,
                                                   const Work& work) {
  const unsigned first = first_lane(lanes) % warp_size;
  const Access access{context,
                      instruction,
                      *target.region,
                      act,
                      size,
                      lanes,
                      offsets,
                      layout == Layout::uniform,
                      layout == Layout::row,
                      offsets[first] - (first * size)};
  if (target.lane_stride == 0) context.machine.notify_access(access);
  work(access);
}

Mask for_several_regions(const Instruction& instruction, const Context& context, Act act, U32 size,
                         void (*work)(const Access&));

// for_each_access(), for the addresses that an instruction names. Nearly always they are valid and
// in one region, and most of a simulation's time is spent here.
template <void (*Work)(const Access&)>
[[gnu::always_inline]] inline Mask for_each_region(const Instruction& instruction,
                                                   const Context& context, Act act, U32 size) {
  const Register& base = context.source(instruction.sources[0]);
  const unsigned first = first_lane(context.active) % warp_size;
  const bool is_wide = instruction.sources[0].wide;
  if ((base.undefined & context.active) != 0) [[unlikely]]
    return for_several_regions(instruction, context, act, size, Work);

  alignas(32) Row<U32> offsets;
  Target target;
  if (is_wide && instruction.window == Window::generic) {
    target = target_of(context, base.wide[first] + instruction.immediate);
    find_offsets(base.wide, target.base - instruction.immediate, offsets);
  } else {
    const U64 window = start_of(instruction.window, context.machine.memory());
    const U64 in_window = (is_wide ? base.wide[first] : base.narrow[first]) + instruction.immediate;
    target = target_of(context, window + static_cast<U32>(in_window));
    const auto shift = static_cast<U32>(instruction.immediate + window - target.base);
#pragma GCC unroll 4
    for (unsigned i = 0; i < vectors::narrow_count; ++i) {
      vectors::narrow(&offsets)[i] =
          (is_wide ? vectors::low_halves(&base.wide, i) : vectors::narrow(&base.narrow)[i]) + shift;
    }
  }
  const Layout layout = examine(offsets, context.active, size, target);
  if (layout == Layout::some_invalid) [[unlikely]]
    return for_several_regions(instruction, context, act, size, Work);
  notify_and_work(instruction, context, act, size, context.active, target, offsets, layout, Work);
  return 0;
}

}  // namespace gpulab::machine
