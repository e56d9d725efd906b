#include "simulator/machine/scheduler.hpp"

#include <algorithm>

#include "simulator/machine/calls.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/machine/meetings.hpp"
#include "simulator/machine/undefined.hpp"

namespace gpulab::machine {
namespace {

constexpr U64 time_slice = U64{1} << 22U;

// A block may spin with a barrier in its loop, and then it seems to work.
constexpr unsigned most_spinning_rounds = 64;

// What a round of turns, one for each warp, came to.
struct Round {
  bool ran = false;
  bool worked = false;
  bool spun = false;
};

class WarpRunner {
 public:
  WarpRunner(Machine& machine, const Launch& launch, Block& block, Warp& warp, Round& round)
      : context_{nullptr, 0, nullptr, warp, block, launch, machine},
        strands_(&warp.strands),
        round_(&round),
        slice_end_(machine.clock() + time_slice) {}

  void run() {
    for (Strand& strand : *strands_) {
      if (strand.state == Strand::State::yielded) strand.state = Strand::State::ready;
    }
    while (Strand* strand = choose()) {
      round_->ran = true;
      context_.frame = strand->frame;
      context_.registers = strand->frame->registers.data();
      context_.active = strand->lanes;
      const Run& run = strand->here();
      for (const Instruction& step : run.steps) step.handler(step, context_);
      context_.machine.spend(context_, run);
      take_exit(*strand, run);
    }
  }

 private:
  // The strand that goes next, after it has taken in those that are at the same place.
  Strand* choose() {
    std::vector<Strand>& strands = *strands_;
    Strand* best = nullptr;
    for (std::size_t i = 0; i < strands.size();) {
      Strand& strand = strands[i];
      const bool ready = strand.state == Strand::State::ready;
      if (ready && best != nullptr && strand.frame == best->frame && strand.run == best->run) {
        best->lanes |= strand.lanes;
        strand = strands.back();
        strands.pop_back();
        continue;
      }
      if (ready && (best == nullptr || std::pair(best->frame->depth, strand.run) <
                                           std::pair(strand.frame->depth, best->run))) {
        best = &strand;
      }
      ++i;
    }
    return best;
  }

  void take_exit(Strand& strand, const Run& run) {
    Machine& machine = context_.machine;
    const Mask taken =
        run.exit == Exit::branch
            ? used(context_, run.last, run.last.sources[0], DefectKind::undefined_branch).truth() &
                  strand.lanes
            : 0;
    machine.notify_run(context_, run, taken);
    switch (run.exit) {
      case Exit::jump:
        go_to(strand, run.next[0]);
        break;
      case Exit::branch:
        go_to(split(strand, taken != 0 ? taken : strand.lanes, run.next[1]),
              run.next[taken != 0 ? 0 : 1]);
        break;
      case Exit::table:
      case Exit::call:
        follow_value(strand, run);
        break;
      case Exit::leave:
      case Exit::end:
        leave(strand, run.exit == Exit::end || strand.frame->caller == nullptr);
        break;
      case Exit::barrier:
        round_->worked = true;
        arrive_at_barrier(context_, strand);
        break;
      case Exit::collective:
        arrive_at_collective(context_, strand);
        break;
      case Exit::trap:
        machine.abort(context_, run.last, Abort::trap, {.kind = DefectKind::trap});
      case Exit::unsupported:
        machine.lack(context_, run.last, run.lacking);
    }
  }

  // Returns the strand of `lanes`. Its other lanes become a strand at `other_run`.
  Strand& split(Strand& strand, Mask lanes, U32 other_run) {
    if (lanes == strand.lanes) return strand;
    Strand part = strand;
    part.lanes = lanes;
    strand.lanes &= ~lanes;
    go_to(strand, other_run);
    return strands_->emplace_back(part);
  }

  void go_to(Strand& strand, U32 run) {
    if (std::exchange(strand.run, run) < run) return;
    Warp& warp = context_.warp;
    const U64 polled = std::exchange(warp.polled, 0);
    const bool spins = polled != 0 && polled == std::exchange(warp.polled_before, polled);
    const U64 now = context_.machine.clock();
    if (!spins && now < slice_end_) return;
    strand.state = Strand::State::yielded;
    slice_end_ = now + time_slice;
    (polled != 0 ? round_->spun : round_->worked) = true;
  }

  // Lanes that hold the same value go the same way.
  void follow_value(Strand& strand, const Run& run) {
    const Operand& operand = run.last.sources[0];
    used(context_, run.last, operand, DefectKind::undefined_branch);
    const Strand from = strand;
    strand = strands_->back();
    strands_->pop_back();
    for (Mask left = from.lanes; left != 0; left &= ~context_.active) {
      const U64 value = context_.value(operand, first_lane(left));
      context_.active =
          !operand.is_register() ? left : left & lanes_where([&](unsigned lane) {
                                            return context_.value(operand, lane) == value;
                                          });
      if (run.exit == Exit::call) {
        strands_->push_back({&call(context_, run, value), 0, context_.active});
      } else if (value < run.next.size()) {
        go_to(strands_->emplace_back(Strand{from.frame, from.run, context_.active}),
              run.next[value]);
      } else {
        context_.machine.abort(context_, run.last, Abort::trap, {.kind = DefectKind::trap});
      }
    }
  }

  void leave_frame(Frame& frame) {
    frame.inside &= ~context_.active;
    if (frame.inside == 0) context_.machine.close_frame(frame);
  }

  void leave(Strand& strand, bool for_good) {
    if (!for_good) {
      return_to_caller(context_);
      strand.run = strand.frame->call->next[0];
      leave_frame(*std::exchange(strand.frame, strand.frame->caller));
      return;
    }
    for (Frame* frame = strand.frame; frame->caller != nullptr; frame = frame->caller) {
      leave_frame(*frame);
    }
    strand = strands_->back();
    strands_->pop_back();
    context_.warp.live &= ~context_.active;
    if (context_.warp.live == 0) --context_.block.live_warps;
    round_->worked = true;
    stop_waiting_for_ended(context_);
  }

  Context context_;
  std::vector<Strand>* strands_;
  Round* round_;
  U64 slice_end_;
};

void resolve_deadlock(Machine& machine, const Launch& launch, Block& block) {
  Warp& warp = *std::ranges::find_if(block.warps, [](const Warp& each) { return each.live != 0; });
  const Strand& strand = warp.strands.front();
  const Context context{
      strand.frame->registers.data(), strand.lanes, strand.frame, warp, block, launch, machine};
  machine.notify(&Observer::on_deadlock, context);
  // A GPU often gets past a shuffle whose mask names too many lanes.
  if (break_up_collectives(context)) return;
  machine.abort(context, strand.here().last, Abort::out_of_budget,
                {.kind = DefectKind::budget_exhausted});
}

}  // namespace

void start_threads(Machine& machine, const Launch& launch, Block& block) {
  for (Barrier& barrier : block.barriers) {
    if (barrier.threads != 0) barrier = {};
  }
  block.live_warps = static_cast<U32>(block.warps.size());
  for (Warp& warp : block.warps) {
    const U64 threads = launch.block.count() - (U64{warp.index} * warp_size);
    warp.live = threads >= warp_size ? all_lanes : lane_bit(static_cast<unsigned>(threads)) - 1;
    warp.polled = 0;
    warp.polled_before = 0;
    enter_frame(warp.first_frame, *launch.kernel, warp.live, warp, machine.memory().poison());
    warp.strands.assign(1, {&warp.first_frame, 0, warp.live});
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
