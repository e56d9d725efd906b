#include "simulator/machine/scheduler.hpp"

#include <algorithm>

#include "simulator/machine/calls.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/machine/synchronisation.hpp"
#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {
namespace {

constexpr U64 time_slice = U64{1} << 22U;

// A block that spins with a barrier in its loop seems to make progress, so such rounds are limited.
constexpr unsigned most_spinning_rounds = 64;

// The outcome of giving each warp one turn.
struct Round {
  bool ran = false;
  bool worked = false;
  bool spun = false;
};

class WarpRunner {
 public:
  WarpRunner(Machine& machine, const Launch& launch, Block& block, Warp& warp, Round& round)
      : context_{nullptr, 0, nullptr, warp, block, launch, machine},
        lane_groups_(&warp.lane_groups),
        round_(&round),
        slice_end_(machine.clock() + time_slice) {}

  void run() {
    for (LaneGroup& group : *lane_groups_) {
      if (group.state == LaneGroup::State::yielded) group.state = LaneGroup::State::ready;
    }
    Machine& machine = context_.machine;
    while (LaneGroup* group = choose()) {
      round_->ran = true;
      context_.frame = group->frame;
      context_.registers = group->frame->registers.data();
      context_.active = group->lanes;
      const BasicBlock& basic_block = group->here();
      if (!basic_block.steps.empty()) context_.spare = ~lanes_with_work_left();
      for (const Instruction& step : basic_block.steps) step.handler(step, context_);
      machine.spend(context_, basic_block);
      take_exit(*group, basic_block);
    }
  }

 private:
  [[nodiscard]] Mask lanes_with_work_left() const {
    if (context_.active == context_.warp.live) return context_.active;
    Mask lanes = 0;
    for (const LaneGroup& group : *lane_groups_) {
      if (!group.here().only_leaves() || group.frame->caller != nullptr) lanes |= group.lanes;
    }
    return lanes;
  }

  // Picks the lane group that runs next, and merges into it the groups that are at the same place.
  LaneGroup* choose() {
    std::vector<LaneGroup>& lane_groups = *lane_groups_;
    if (lane_groups.empty()) return nullptr;
    if (&lane_groups.front() == &lane_groups.back())
      return lane_groups[0].state == LaneGroup::State::ready ? lane_groups.data() : nullptr;
    LaneGroup* best = nullptr;
    for (std::size_t i = 0; i < lane_groups.size();) {
      LaneGroup& group = lane_groups[i];
      const bool ready = group.state == LaneGroup::State::ready;
      if (ready && best != nullptr && group.frame == best->frame &&
          group.basic_block == best->basic_block) {
        best->lanes |= group.lanes;
        group = lane_groups.back();
        lane_groups.pop_back();
        continue;
      }
      if (ready && (best == nullptr || std::pair(best->frame->depth, group.basic_block) <
                                           std::pair(group.frame->depth, best->basic_block))) {
        best = &group;
      }
      ++i;
    }
    return best;
  }

  void take_exit(LaneGroup& group, const BasicBlock& basic_block) {
    Machine& machine = context_.machine;
    const Mask taken = basic_block.exit == Exit::branch
                           ? used(context_, basic_block.last, basic_block.last.sources[0],
                                  DefectKind::undefined_branch)
                                     .truth() &
                                 group.lanes
                           : 0;
    machine.notify_basic_block(context_, basic_block, taken);
    switch (basic_block.exit) {
      case Exit::jump:
        go_to(group, basic_block.next[0]);
        break;
      case Exit::branch:
        go_to(split(group, taken != 0 ? taken : group.lanes, basic_block.next[1]),
              basic_block.next[taken != 0 ? 0 : 1]);
        break;
      case Exit::table:
      case Exit::call:
        follow_value(group, basic_block);
        break;
      case Exit::leave:
      case Exit::end:
        leave(group, basic_block.exit == Exit::end || group.frame->caller == nullptr);
        break;
      case Exit::barrier:
        round_->worked = true;
        arrive_at_barrier(context_, group);
        break;
      case Exit::collective:
        arrive_at_collective(context_, group);
        break;
      case Exit::trap:
        machine.abort(context_, basic_block.last, Abort::trap, {.kind = DefectKind::trap});
      case Exit::unsupported:
        machine.lack(context_, basic_block.last, basic_block.lacking);
    }
  }

  // Returns the group that keeps `lanes`. The other lanes become a new group at
  // `other_basic_block`.
  LaneGroup& split(LaneGroup& group, Mask lanes, U32 other_basic_block) {
    if (lanes == group.lanes) return group;
    LaneGroup part = group;
    part.lanes = lanes;
    group.lanes &= ~lanes;
    go_to(group, other_basic_block);
    return lane_groups_->emplace_back(part);
  }

  void go_to(LaneGroup& group, U32 basic_block) {
    if (std::exchange(group.basic_block, basic_block) < basic_block) return;
    Warp& warp = context_.warp;
    const U64 polled = std::exchange(warp.polled, 0);
    const bool spins = polled != 0 && polled == std::exchange(warp.polled_before, polled);
    const U64 now = context_.machine.clock();
    if (!spins && now < slice_end_) return;
    group.state = LaneGroup::State::yielded;
    slice_end_ = now + time_slice;
    (polled != 0 ? round_->spun : round_->worked) = true;
  }

  // Lanes that hold the same value go the same way.
  void follow_value(LaneGroup& group, const BasicBlock& basic_block) {
    const Operand& operand = basic_block.last.sources[0];
    used(context_, basic_block.last, operand, DefectKind::undefined_branch);
    const LaneGroup from = group;
    group = lane_groups_->back();
    lane_groups_->pop_back();
    for (Mask left = from.lanes; left != 0; left &= ~context_.active) {
      const U64 value = context_.value(operand, first_lane(left));
      context_.active =
          !operand.is_register() ? left : left & lanes_where([&](unsigned lane) {
                                            return context_.value(operand, lane) == value;
                                          });
      if (basic_block.exit == Exit::call) {
        lane_groups_->push_back({&call(context_, basic_block, value), 0, context_.active});
      } else if (value < basic_block.next.size()) {
        go_to(lane_groups_->emplace_back(LaneGroup{from.frame, from.basic_block, context_.active}),
              basic_block.next[value]);
      } else {
        context_.machine.abort(context_, basic_block.last, Abort::trap, {.kind = DefectKind::trap});
      }
    }
  }

  void leave_frame(Frame& frame) {
    frame.inside &= ~context_.active;
    if (frame.inside == 0) context_.machine.close_frame(frame);
  }

  void leave(LaneGroup& group, bool for_good) {
    if (!for_good) {
      return_to_caller(context_);
      group.basic_block = group.frame->call->next[0];
      leave_frame(*std::exchange(group.frame, group.frame->caller));
      return;
    }
    for (Frame* frame = group.frame; frame->caller != nullptr; frame = frame->caller) {
      leave_frame(*frame);
    }
    group = lane_groups_->back();
    lane_groups_->pop_back();
    context_.warp.live &= ~context_.active;
    if (context_.warp.live == 0) --context_.block.live_warps;
    round_->worked = true;
    if (context_.warp.live != 0 || context_.block.barriers_in_use != 0)
      stop_waiting_for_ended(context_);
  }

  Context context_;
  std::vector<LaneGroup>* lane_groups_;
  Round* round_;
  U64 slice_end_;
};

void resolve_deadlock(Machine& machine, const Launch& launch, Block& block) {
  Warp& warp = *std::ranges::find_if(block.warps, [](const Warp& each) { return each.live != 0; });
  const LaneGroup& group = warp.lane_groups.front();
  const Context context{
      group.frame->registers.data(), group.lanes, group.frame, warp, block, launch, machine};
  machine.notify(&Observer::on_deadlock, context);
  // A GPU often gets past a shuffle whose mask names too many lanes.
  if (break_up_collectives(context)) return;
  machine.abort(context, group.here().last, Abort::out_of_budget,
                {.kind = DefectKind::budget_exhausted});
}

}  // namespace

void start_threads(Machine& machine, const Launch& launch, Block& block) {
  for (const U32 number : Lanes{std::exchange(block.barriers_in_use, 0)})
    block.barriers[number] = {};
  block.live_warps = static_cast<U32>(block.warps.size());
  for (Warp& warp : block.warps) {
    const U64 threads = launch.block.count() - (U64{warp.index} * warp_size);
    warp.live = threads >= warp_size ? all_lanes : lane_bit(static_cast<unsigned>(threads)) - 1;
    warp.polled = 0;
    warp.polled_before = 0;
    warp.copies.clear();
    enter_frame(warp.first_frame, *launch.kernel, warp.live, warp, machine.memory().poison());
    warp.lane_groups.assign(1, {&warp.first_frame, 0, warp.live});
  }
}

bool run_block(Machine& machine, const Launch& launch, Block& block) {
  for (unsigned spins = 0; block.live_warps != 0;) {
    Round round;
    for (Warp& warp : block.warps) {
      if (warp.live != 0) WarpRunner(machine, launch, block, warp, round).run();
    }
    if (round.spun && (!round.worked || ++spins > most_spinning_rounds)) return false;
    if (!round.ran) resolve_deadlock(machine, launch, block);
  }
  return true;
}

}  // namespace gpulab::machine
