// Finds barriers that part of a block does not reach.
//
// A thread that has ended is not waited for, so returning before a barrier is fine. These are
// errors:
// - threads meet at different __syncthreads() calls;
// - a thread skips a barrier, and then stores something in code that all threads run after it;
// - threads wait for each other at different places, as when a shuffle's mask names too many.
//
// The second is looked for only in a debug build. In an optimised build, the compiler may merge the
// last store of a thread that returns early with the last store of the other threads.
#include <algorithm>

#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

// The instruction of the kernel's own body that a frame's instruction is part of.
const Instruction* in_kernel(const Frame* frame, const Instruction* instruction) {
  for (; frame->caller != nullptr; frame = frame->caller) instruction = &frame->call->last;
  return instruction;
}

U32 basic_block_holding(const Function& function, const Instruction* instruction) {
  const auto holds = [&](const BasicBlock& basic_block) {
    return &basic_block.last == instruction ||
           std::ranges::any_of(basic_block.steps,
                               [&](const Instruction& step) { return &step == instruction; });
  };
  return static_cast<U32>(std::ranges::find_if(function.basic_blocks, holds) -
                          function.basic_blocks.begin());
}

std::vector<bool> reachable(const Function& function, std::vector<U32> from,
                            U32 avoiding = no_slot) {
  std::vector<bool> seen(function.basic_blocks.size());
  while (!from.empty()) {
    const U32 basic_block = from.back();
    from.pop_back();
    if (basic_block == avoiding || seen[basic_block]) continue;
    seen[basic_block] = true;
    from.insert(from.end(), function.basic_blocks[basic_block].next.begin(),
                function.basic_blocks[basic_block].next.end());
  }
  return seen;
}

// Whether some basic block lies on every path from the barrier to the kernel's end, and on every
// path to the store. Blocks that are in a loop with the barrier do not count.
bool follows_for_all(const Function& kernel, U32 barrier, U32 store) {
  const std::vector<bool> after = reachable(kernel, kernel.basic_blocks[barrier].next);
  for (U32 join = 0; join < kernel.basic_blocks.size() && after[store]; ++join) {
    if (!after[join] || reachable(kernel, {0}, join)[store] || reachable(kernel, {join})[barrier]) {
      continue;
    }
    const std::vector<bool> without = reachable(kernel, kernel.basic_blocks[barrier].next, join);
    bool ends_without = false;
    for (U32 basic_block = 0; basic_block < kernel.basic_blocks.size(); ++basic_block) {
      const Exit exit = kernel.basic_blocks[basic_block].exit;
      ends_without |= without[basic_block] && (exit == Exit::leave || exit == Exit::end);
    }
    if (!ends_without) return true;
  }
  return false;
}

bool in_same_place(const LaneGroup& first, const LaneGroup& second) {
  if (first.here().last.place.position != second.here().last.place.position) return false;
  const Frame* a = first.frame;
  const Frame* b = second.frame;
  for (; a->caller != nullptr && b->caller != nullptr; a = a->caller, b = b->caller) {
    if (a->place.position != b->place.position) return false;
  }
  return a->caller == nullptr && b->caller == nullptr;
}

struct Waiter {
  Context context;
  const LaneGroup* group;

  [[nodiscard]] const Instruction& instruction() const { return group->here().last; }
  [[nodiscard]] U32 line() const { return context.place_of(instruction()).own_line; }
  // Tells apart the kernel's calls of a helper that holds the barrier.
  [[nodiscard]] U32 call_site() const {
    return in_kernel(context.frame, &instruction())->place.position;
  }
  [[nodiscard]] protocol::Actor actor() const {
    return context.machine.actor(context, instruction(), first_lane(group->lanes));
  }
};

template <typename Test>
std::optional<Waiter> find_waiter(const Context& context, const Test& test) {
  for (Warp& warp : context.block.warps) {
    for (const LaneGroup& group : warp.lane_groups) {
      if (test(warp, group)) return Waiter{context.for_lane_group(warp, group), &group};
    }
  }
  return std::nullopt;
}

void report_pair(DefectKind kind, const Waiter& first, const Waiter& second) {
  Machine& machine = first.context.machine;
  const U32 a = first.call_site();
  const U32 b = second.call_site();
  if ((first.line() == 0 && second.line() == 0) ||
      !machine.is_first_report(kind, std::min(a, b), std::max(a, b)))
    return;
  // The earlier barrier is the one that the others have left out.
  const bool swap =
      kind == DefectKind::barriers_differ && second.actor().lines < first.actor().lines;
  machine.report({.kind = kind,
                  .actor = (swap ? second : first).actor(),
                  .other = (swap ? first : second).actor()});
}

class BarrierChecker : public Observer {
  [[nodiscard]] EventLevel event_level() const override {
    return is_debug_ ? EventLevel::every_access : EventLevel::rare_events;
  }

  [[nodiscard]] std::unique_ptr<Observer> for_worker(Machine& /*worker*/) const override {
    return std::make_unique<BarrierChecker>();
  }

  void on_launch(const Launch& launch) override { is_debug_ = launch.kernel->is_debug; }

  void on_block_start(const Block& block) override {
    if (block.resident_index < last_stores_.size()) last_stores_[block.resident_index].clear();
  }

  void on_access(const Access& access) override {
    const Context& context = access.context;
    if (access.act == Act::read) return;
    if (context.block.resident_index >= last_stores_.size())
      last_stores_.resize(context.block.resident_index + 1);
    auto& stores = last_stores_[context.block.resident_index];
    stores.resize(context.block.warps.size());
    const Instruction* store = in_kernel(context.frame, &access.instruction);
    for (const unsigned lane : Lanes{access.lanes}) stores[context.warp.index][lane] = store;
  }

  void on_barrier(const Context& context, U32 number) override {
    const auto waits = [&](const Warp&, const LaneGroup& group) {
      return group.state == LaneGroup::State::at_barrier && group.barrier == number &&
             group.here().arrival == Arrival::aligned;
    };
    if (const auto first = find_waiter(context, waits)) {
      const auto other = find_waiter(context, [&](const Warp& warp, const LaneGroup& group) {
        return waits(warp, group) && !in_same_place(*first->group, group);
      });
      if (other) {
        report_pair(DefectKind::barriers_differ, *first, *other);
        mismatched_.insert({first->call_site(), other->call_site()});
      }
      if (!mismatched_.contains(first->call_site())) check_ended_threads(*first);
    }
    on_block_start(context.block);
  }

  void check_ended_threads(const Waiter& waiter) {
    const Context& context = waiter.context;
    if (context.block.resident_index >= last_stores_.size() || waiter.line() == 0) return;
    const auto& stores = last_stores_[context.block.resident_index];
    const Function& kernel = *context.launch.kernel;
    const Instruction* barrier = in_kernel(context.frame, &waiter.instruction());
    for (std::size_t index = 0; index < stores.size(); ++index) {
      Warp& warp = context.block.warps[index];
      for (const unsigned lane : Lanes{~warp.live}) {
        const Instruction* store = stores[index][lane];
        if (store == nullptr || !judged_.emplace(barrier, store).second ||
            !follows_for_all(kernel, basic_block_holding(kernel, barrier),
                             basic_block_holding(kernel, store)) ||
            !context.machine.is_first_report(DefectKind::barrier_skipped, waiter.line())) {
          continue;
        }
        context.machine.report(
            {.kind = DefectKind::barrier_skipped,
             .actor = waiter.actor(),
             .other = context.machine.actor(context.for_lane_group(warp, {&warp.first_frame}),
                                            *store, lane, Act::write)});
      }
    }
  }

  void on_deadlock(const Context& context) override {
    const auto collective = find_waiter(context, [](const Warp&, const LaneGroup& group) {
      return group.state == LaneGroup::State::at_collective;
    });
    const auto first =
        collective ? collective
                   : find_waiter(context, [](const Warp&, const LaneGroup&) { return true; });
    if (!first) return;
    const auto other = find_waiter(context, [&](const Warp& warp, const LaneGroup& group) {
      return collective ? &warp == &first->context.warp && &group != first->group
                        : group.barrier != first->group->barrier;
    });
    report_pair(DefectKind::barrier_deadlock, *first, other ? *other : *first);
  }

  bool is_debug_ = false;
  // By resident block and warp: each thread's last store since the last barrier.
  std::vector<std::vector<Row<const Instruction*>>> last_stores_;
  std::set<std::pair<const Instruction*, const Instruction*>> judged_;
  // Barriers that were paired with another one. That some thread then skips them is the same
  // mistake.
  std::set<U32> mismatched_;
};

}  // namespace

std::unique_ptr<Observer> barrier_checker() { return std::make_unique<BarrierChecker>(); }

}  // namespace gpulab::checkers
