#include "simulator/machine/meetings.hpp"

#include "simulator/machine/machine.hpp"
#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {
namespace {

using State = Strand::State;

void go_on(const Context& context, Warp& warp, Strand& strand) {
  const Run& run = strand.here();
  if (run.last.handler != nullptr) {
    Context own = context.for_strand(warp, strand);
    run.last.handler(run.last, own);
  }
  strand.state = State::ready;
  strand.run = run.next[0];
}

void release_if_complete(const Context& context, U32 number) {
  Block& block = context.block;
  Barrier& barrier = block.barriers[number];
  const U32 wanted = barrier.warps_wanted != 0 ? barrier.warps_wanted : block.live_warps;
  if (barrier.threads == 0 || barrier.warps_arrived < std::min(wanted, block.live_warps)) return;
  context.machine.notify(&Observer::on_barrier, context, number);
  for (Warp& warp : block.warps) {
    for (Strand& strand : warp.strands) {
      if (strand.state == State::at_barrier && strand.barrier == number) {
        go_on(context, warp, strand);
      }
    }
  }
  barrier = {};
}

void make_offers(const Context& context, const Instruction& instruction) {
  Offers& offers = context.warp.offers;
  const Register& members =
      used(context, instruction, instruction.sources[0], DefectKind::undefined_branch);
  for (const unsigned lane : Lanes{context.active}) offers.members[lane] = members.narrow[lane];
  const Operand& operand = instruction.sources[1];
  if (!operand.exists()) return;
  const Register& source = instruction.carries
                               ? context.source(operand)
                               : used(context, instruction, operand, DefectKind::undefined_branch);
  for (const unsigned lane : Lanes{context.active}) {
    offers.values[lane] = operand.wide ? source.wide[lane] : source.narrow[lane];
  }
  const Mask undefined = source.undefined & context.active;
  offers.undefined = (offers.undefined & ~context.active) | undefined;
  if (undefined != 0) offers.origin = source.origin;
  for (const unsigned lane : Lanes{undefined}) {
    offers.undefined_bits[lane] = undefined_bits(*context.frame, operand, lane);
  }
}

// Tells observers of each group of members among these lanes.
void tell_groups(const Context& context, Mask lanes) {
  for (Mask left = lanes; left != 0;) {
    const unsigned first = first_lane(left);
    const Mask group = (context.warp.offers.members[first] & lanes) | lane_bit(first);
    context.machine.notify(&Observer::on_warp_sync, context, group);
    left &= ~group;
  }
}

void complete(const Context& context, Warp& warp, Mask lanes) {
  warp.offers.present = lanes;
  for (std::size_t i = 0; i < warp.strands.size(); ++i) {
    if ((warp.strands[i].lanes & lanes) == 0) continue;
    if (const Mask rest = warp.strands[i].lanes & ~lanes) {
      warp.strands[i].lanes &= lanes;
      warp.strands.push_back(warp.strands[i]);
      warp.strands.back().lanes = rest;
    }
    if (has_lane(warp.strands[i].lanes, first_lane(lanes))) {
      tell_groups(context.for_strand(warp, warp.strands[i]), lanes);
    }
    go_on(context, warp, warp.strands[i]);
  }
}

Mask waiting_lanes(const Warp& warp) {
  Mask waiting = 0;
  for (const Strand& strand : warp.strands) {
    if (strand.state == State::at_collective) waiting |= strand.lanes;
  }
  return waiting;
}

// A lane is ready once all its members wait with the same mask.
void complete_ready(const Context& context) {
  Warp& warp = context.warp;
  const Mask waiting = waiting_lanes(warp);
  Mask ready = 0;
  for (Mask left = waiting; left != 0;) {
    const Mask members = warp.offers.members[first_lane(left)] & warp.live;
    const Mask alike = waiting & lanes_where([&](unsigned lane) {
                         return (warp.offers.members[lane] & warp.live) == members;
                       });
    if ((members & ~alike) == 0) ready |= alike;
    left &= ~alike;
  }
  if (ready != 0) complete(context, warp, ready);
}

}  // namespace

void arrive_at_barrier(const Context& context, Strand& strand) {
  const Run& run = strand.here();
  const unsigned first = first_lane(context.active);
  const auto number =
      static_cast<U32>(context.value(run.last.sources[0], first) % context.block.barriers.size());
  Barrier& barrier = context.block.barriers[number];
  barrier.warps_wanted = static_cast<U32>(context.value(run.last.sources[1], first) / warp_size);
  barrier.threads += lane_count(context.active);
  if (run.last.sources[2].exists()) {
    const Register& predicate =
        used(context, run.last, run.last.sources[2], DefectKind::undefined_branch);
    barrier.votes += lane_count(predicate.truth() & context.active);
  }
  strand.barrier = number;
  if (run.arrival == Arrival::without_waiting) {
    strand.run = run.next[0];
  } else {
    strand.state = State::at_barrier;
  }
  barrier.arrived[context.warp.index] |= context.active;
  if (barrier.arrived[context.warp.index] != context.warp.live) return;
  ++barrier.warps_arrived;
  release_if_complete(context, number);
}

void arrive_at_collective(Context& context, Strand& strand) {
  Warp& warp = context.warp;
  make_offers(context, strand.here().last);
  Mask members = 0;
  for (const unsigned lane : Lanes{context.active}) members |= warp.offers.members[lane];
  if ((members & warp.live & ~context.active) != 0) {
    strand.state = State::at_collective;
    complete_ready(context);
    return;
  }
  warp.offers.present = context.active;
  tell_groups(context, context.active);
  go_on(context, warp, strand);
}

void stop_waiting_for_ended(const Context& context) {
  const Warp& warp = context.warp;
  if (warp.live != 0) complete_ready(context);
  for (U32 number = 0; number < context.block.barriers.size(); ++number) {
    Barrier& barrier = context.block.barriers[number];
    if (barrier.threads == 0) continue;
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
