#include "simulator/machine/synchronisation.hpp"

#include "simulator/machine/machine.hpp"
#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {
namespace {

using State = LaneGroup::State;

void go_on(const Context& context, Warp& warp, LaneGroup& group) {
  const BasicBlock& basic_block = group.here();
  if (basic_block.last.handler != nullptr) {
    Context own = context.for_lane_group(warp, group);
    basic_block.last.handler(basic_block.last, own);
  }
  group.state = State::ready;
  group.basic_block = basic_block.next[0];
}

void release_if_complete(const Context& context, U32 number) {
  Block& block = context.block;
  Barrier& barrier = block.barriers[number];
  const U32 wanted = barrier.warps_wanted != 0 ? barrier.warps_wanted : block.live_warps;
  if (barrier.threads == 0 || barrier.warps_arrived < std::min(wanted, block.live_warps)) return;
  context.machine.notify(&Observer::on_barrier, context, number);
  for (Warp& warp : block.warps) {
    for (LaneGroup& group : warp.lane_groups) {
      if (group.state == State::at_barrier && group.barrier == number) {
        go_on(context, warp, group);
      }
    }
  }
  barrier = {};
  block.barriers_in_use &= ~(1U << number);
}

void make_offers(const Context& context, const Instruction& instruction) {
  CollectiveInputs& collective_inputs = context.warp.collective_inputs;
  const Register& members =
      used(context, instruction, instruction.sources[0], DefectKind::undefined_branch);
  assign_lanes(collective_inputs.members, members.narrow.data(), context.active);
  const Operand& operand = instruction.sources[1];
  if (!operand.exists()) return;
  const Register& source = instruction.carries
                               ? context.source(operand)
                               : used(context, instruction, operand, DefectKind::undefined_branch);
  if (operand.wide) {
    assign_lanes(collective_inputs.values, source.wide.data(), context.active);
  } else {
    Row<U64> widened;
    std::ranges::copy(source.narrow, widened.begin());
    assign_lanes(collective_inputs.values, widened.data(), context.active);
  }
  const Mask undefined = source.undefined & context.active;
  collective_inputs.undefined = (collective_inputs.undefined & ~context.active) | undefined;
  if (undefined != 0) collective_inputs.origin = source.origin;
  for (const unsigned lane : Lanes{undefined}) {
    collective_inputs.undefined_bits[lane] = undefined_bits(*context.frame, operand, lane);
  }
}

// Tells the observers about each group of these lanes that has synchronised.
void tell_groups(const Context& context, Mask lanes) {
  for (Mask left = lanes; left != 0;) {
    const unsigned first = first_lane(left);
    const Mask group = (context.warp.collective_inputs.members[first] & lanes) | lane_bit(first);
    context.machine.notify(&Observer::on_warp_sync, context, group);
    left &= ~group;
  }
}

void complete(const Context& context, Warp& warp, Mask lanes) {
  warp.collective_inputs.present = lanes;
  for (std::size_t i = 0; i < warp.lane_groups.size(); ++i) {
    if ((warp.lane_groups[i].lanes & lanes) == 0) continue;
    if (const Mask rest = warp.lane_groups[i].lanes & ~lanes) {
      warp.lane_groups[i].lanes &= lanes;
      warp.lane_groups.push_back(warp.lane_groups[i]);
      warp.lane_groups.back().lanes = rest;
    }
    if (has_lane(warp.lane_groups[i].lanes, first_lane(lanes))) {
      tell_groups(context.for_lane_group(warp, warp.lane_groups[i]), lanes);
    }
    go_on(context, warp, warp.lane_groups[i]);
  }
}

Mask waiting_lanes(const Warp& warp) {
  Mask waiting = 0;
  for (const LaneGroup& group : warp.lane_groups) {
    if (group.state == State::at_collective) waiting |= group.lanes;
  }
  return waiting;
}

// A lane is ready once all its members wait with the same mask.
void complete_ready(const Context& context) {
  Warp& warp = context.warp;
  const Mask waiting = waiting_lanes(warp);
  Mask ready = 0;
  for (Mask left = waiting; left != 0;) {
    const Mask members = warp.collective_inputs.members[first_lane(left)] & warp.live;
    const Mask alike = waiting & lanes_where([&](unsigned lane) {
                         return (warp.collective_inputs.members[lane] & warp.live) == members;
                       });
    if ((members & ~alike) == 0) ready |= alike;
    left &= ~alike;
  }
  if (ready != 0) complete(context, warp, ready);
}

}  // namespace

void arrive_at_barrier(const Context& context, LaneGroup& group) {
  const BasicBlock& basic_block = group.here();
  const unsigned first = first_lane(context.active);
  const auto number = static_cast<U32>(context.value(basic_block.last.sources[0], first) %
                                       context.block.barriers.size());
  Barrier& barrier = context.block.barriers[number];
  barrier.warps_wanted =
      static_cast<U32>(context.value(basic_block.last.sources[1], first) / warp_size);
  barrier.threads += lane_count(context.active);
  context.block.barriers_in_use |= 1U << number;
  if (basic_block.last.sources[2].exists()) {
    const Register& predicate =
        used(context, basic_block.last, basic_block.last.sources[2], DefectKind::undefined_branch);
    barrier.votes += lane_count(predicate.truth() & context.active);
  }
  group.barrier = number;
  if (basic_block.arrival == Arrival::without_waiting) {
    group.basic_block = basic_block.next[0];
  } else {
    group.state = State::at_barrier;
  }
  barrier.arrived[context.warp.index] |= context.active;
  if (barrier.arrived[context.warp.index] != context.warp.live) return;
  ++barrier.warps_arrived;
  release_if_complete(context, number);
}

void arrive_at_collective(Context& context, LaneGroup& group) {
  Warp& warp = context.warp;
  make_offers(context, group.here().last);
  Mask members = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    members |= warp.collective_inputs.members[lane] & ones_if_in<U32>(context.active, lane);
  if ((members & warp.live & ~context.active) != 0) {
    group.state = State::at_collective;
    complete_ready(context);
    return;
  }
  warp.collective_inputs.present = context.active;
  tell_groups(context, context.active);
  go_on(context, warp, group);
}

void stop_waiting_for_ended(const Context& context) {
  const Warp& warp = context.warp;
  if (warp.live != 0) complete_ready(context);
  for (const U32 number : Lanes{context.block.barriers_in_use}) {
    Barrier& barrier = context.block.barriers[number];
    barrier.warps_arrived = 0;
    for (const Warp& each : context.block.warps) {
      const Mask arrived = barrier.arrived[each.index];
      const bool counts = each.live != 0 || barrier.warps_wanted != 0;
      if (counts && arrived != 0 && (each.live & ~arrived) == 0) ++barrier.warps_arrived;
    }
    release_if_complete(context, number);
  }
}

bool break_up_collectives(const Context& context) {
  bool any = false;
  for (Warp& warp : context.block.warps) {
    const Mask waiting = waiting_lanes(warp);
    if (waiting != 0) complete(context, warp, waiting);
    any |= waiting != 0;
  }
  return any;
}

}  // namespace gpulab::machine
