#include "simulator/machine/addressing.hpp"

#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {
namespace {

// A GPU does not fault when a block reaches past a shared variable by up to this much.
constexpr S64 shared_reach_bytes = 48 << 10;

// Reports an invalid access. It returns if a GPU would carry on, and throws if a GPU would fault.
void handle_invalid_access(const Instruction& instruction, const Context& context, unsigned lane,
                           Act act, U32 size, U64 address) {
  context.machine.require_blocks_in_order();
  const Target target = target_of(context, address);
  const Region* nearest =
      target.region != nullptr ? target.region : context.machine.memory().nearest(address);
  const U64 base = target.region != nullptr ? target.base : nearest != nullptr ? nearest->base : 0;
  const auto offset = static_cast<S64>(address - base);
  const bool misaligned = nearest != nullptr && address % size != 0;
  context.machine.notify(
      &Observer::on_invalid_access,
      InvalidAccess{context, instruction, lane, act, size, address, nearest, offset, misaligned});
  if (misaligned) throw Aborted{Abort::misaligned_address};
  if (nearest == nullptr) throw Aborted{Abort::illegal_address};
  const bool on_chip =
      nearest->about.space == Space::shared || nearest->about.space == Space::local;
  const S64 reach = std::max(shared_reach_bytes, static_cast<S64>(target.size_bytes) + 1024);
  if (on_chip && std::abs(offset) >= reach) throw Aborted{Abort::illegal_address};
}

}  // namespace

void find_addresses(const Instruction& instruction, const Context& context, Row<U64>& addresses) {
  const Operand& operand = instruction.sources[0];
  const Register& base = used(context, instruction, operand, DefectKind::undefined_address);
  const U64 offset = instruction.immediate;
  if (instruction.window == Window::generic && operand.wide) {
    for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = base.wide[lane] + offset;
    return;
  }
  const U64 window = start_of(instruction.window, context.machine.memory());
  if (operand.wide) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      addresses[lane] = window + static_cast<U32>(base.wide[lane] + offset);
    }
    return;
  }
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    addresses[lane] = window + (base.narrow[lane] + static_cast<U32>(offset));
  }
}

Mask for_each_access(const Instruction& instruction, const Context& context, Act act, U32 size,
                     const Row<U64>& addresses, Mask active,
                     const std::function<void(const Access&)>& work) {
  Mask invalid_lanes = 0;
  for (Mask left = active; left != 0;) {
    const unsigned first = first_lane(left);
    const Target target = target_of(context, addresses[first]);
    alignas(32) Row<U32> offsets;
    find_offsets(addresses, target.base, offsets);
    const Mask lanes = left & lanes_where([&](unsigned lane) {
                         return U64{offsets[lane]} + size <= target.size_bytes &&
                                (addresses[lane] & (size - 1)) == 0;
                       });
    if ((lanes & lane_bit(first)) == 0) {
      handle_invalid_access(instruction, context, first, act, size, addresses[first]);
      invalid_lanes |= lane_bit(first);
      left &= ~invalid_lanes;
      continue;
    }
    const Layout layout = examine(offsets, lanes, size, target);
    notify_and_work(instruction, context, act, size, lanes, target, offsets, layout, work);
    left &= ~lanes;
  }
  return invalid_lanes;
}

Mask for_several_regions(const Instruction& instruction, const Context& context, Act act, U32 size,
                         void (*work)(const Access&)) {
  Row<U64> addresses;
  find_addresses(instruction, context, addresses);
  return for_each_access(instruction, context, act, size, addresses, context.active, work);
}

std::span<const U8> bytes_from(const Context& context, unsigned lane, U64 address) {
  const Target target = target_of(context, address);
  const U64 offset = address - target.base;
  if (offset >= target.size_bytes) return {};
  return {target.region->bytes + (U64{lane} * target.lane_stride) + offset,
          target.size_bytes - offset};
}

}  // namespace gpulab::machine
