#include "simulator/checkers/ordering.hpp"

#include <algorithm>

namespace gpulab::checkers {

U64 Ordering::block_at(Time time) const {
  if (time >= turn_start()) return running_block();
  return std::prev(std::ranges::upper_bound(turns_, time, {}, &Turn::start))->block;
}

void Ordering::start_launch() {
  tick();
  launch_start_ = now_;
  turns_.clear();
  signals_.clear();
}

void Ordering::start_block(const Block& block) {
  if (block.resident_index >= blocks_.size()) blocks_.resize(block.resident_index + 1);
  BlockClock& clock = blocks_[block.resident_index];
  tick();
  static_cast<GroupClock&>(clock) = {};
  clock.barrier = now_;
  clock.furthest_horizon = 0;
  clock.warps.assign(block.warps.size(), {});
  clock.threads.clear();
}

void Ordering::start_turn(const Block& block) {
  block_ = &blocks_[block.resident_index];
  if (!turns_.empty() && turns_.back().block == block.number) return;
  tick();
  turns_.push_back({now_, block.number});
}

void Ordering::GroupClock::sync(Time now) {
  for (std::size_t scope = 0; scope < has_fence.size(); ++scope) {
    if (std::exchange(has_fence[scope], false)) fenced[scope] = now;
  }
}

void Ordering::pass_barrier() {
  tick();
  block_->barrier = now_;
  block_->horizon = block_->furthest_horizon;
  block_->sync(now_);
}

void Ordering::sync_warp(U32 warp, Mask members, Mask live) {
  WarpClock& clock = block_->warps[warp];
  tick();
  clock.any_sync = now_;
  clock.sync(now_);
  for (const unsigned lane : Lanes{block_->threads.empty() ? 0 : members}) {
    clock.horizon = std::max(clock.horizon, block_->threads[(warp * warp_size) + lane].horizon);
  }
  if ((live & ~members) == 0) {
    clock.full_sync = now_;
    return;
  }
  clock.seen.resize(warp_size);
  Row<Time> together{};
  for (const unsigned lane : Lanes{members}) {
    for (unsigned other = 0; other < warp_size; ++other) {
      together[other] = std::max(together[other], clock.seen[lane][other]);
    }
  }
  for (const unsigned lane : Lanes{members | ~live}) together[lane] = now_;
  for (const unsigned lane : Lanes{members}) clock.seen[lane] = together;
}

Ordering::ThreadClock& Ordering::clock_of(U32 thread) {
  block_->threads.resize(block_->warps.size() * warp_size);
  return block_->threads[thread];
}

void Ordering::fence(U32 warp, Mask lanes, Scope scope) {
  tick();
  WarpClock& clock = block_->warps[warp];
  for (std::size_t reach = 0; reach <= static_cast<std::size_t>(scope); ++reach) {
    clock.has_fence[reach] = true;
    block_->has_fence[reach] = true;
    for (const unsigned lane : Lanes{lanes}) {
      const U32 thread = (warp * warp_size) + lane;
      clock_of(thread).fenced[reach] = {now_, clock.any_sync, block_->barrier,
                                        reach != 0 ? horizon(thread) : 0};
    }
  }
}

bool Ordering::has_just_fenced(U32 thread) const {
  return !block_->threads.empty() && block_->threads[thread].fenced[0].own > block_->barrier;
}

void Ordering::send_signal(U32 thread) {
  if (!block_->has_fence[0] && block_->fenced[0] == 0) return;
  ThreadClock& clock = clock_of(thread);
  ByScope<FenceTimes> fenced = clock.fenced;
  for (std::size_t scope = 0; scope < fenced.size(); ++scope) {
    fenced[scope].warp =
        std::max(fenced[scope].warp, block_->warps[thread / warp_size].fenced[scope]);
    fenced[scope].block = std::max(fenced[scope].block, block_->fenced[scope]);
  }
  if (std::exchange(clock.signalled, fenced) != fenced) {
    signals_[turns_.back().block].push_back({now_, thread, fenced});
  }
}

void Ordering::receive_signal(U32 thread, Time sent) {
  Time& horizon = clock_of(thread).horizon;
  horizon = std::max(horizon, sent + 1);
  block_->furthest_horizon = std::max(block_->furthest_horizon, horizon);
}

Time Ordering::horizon(U32 thread) const {
  if (block_->threads.empty()) return 0;
  return std::max({block_->horizon, block_->warps[thread / warp_size].horizon,
                   block_->threads[thread].horizon});
}

// `signals` are those of the block that made the access.
bool Ordering::covers(const std::vector<Signal>& signals, Time seen, Scope scope, Time time,
                      U32 other) {
  Time relayed = 0;
  for (auto signal = std::ranges::upper_bound(signals, time, {}, &Signal::sent);
       signal != signals.end() && signal->sent < seen; ++signal) {
    const FenceTimes& fenced = signal->fenced.at(static_cast<std::size_t>(scope));
    if (time < fenced.block || (time < fenced.own && signal->thread == other) ||
        (time < fenced.warp && signal->thread / warp_size == other / warp_size)) {
      return true;
    }
    relayed = std::max(relayed, fenced.relayed);
  }
  return time < relayed && covers(signals, relayed, Scope::block, time, other);
}

bool Ordering::is_signalled(Time time, U32 other, U32 thread) const {
  const Time seen = horizon(thread);
  if (time >= seen) return false;
  const U64 block = block_at(time);
  const auto found = signals_.find(block);
  return found != signals_.end() &&
         covers(found->second, seen, block == running_block() ? Scope::block : Scope::device, time,
                other);
}

bool Ordering::is_synchronised(Time time, U32 other, U32 thread) const {
  if (block_at(time) != running_block()) return false;
  if (time < block_->barrier || other == thread) return true;
  const WarpClock& warp = block_->warps[thread / warp_size];
  return other / warp_size == thread / warp_size &&
         (time < warp.full_sync ||
          (!warp.seen.empty() && time < warp.seen[thread % warp_size][other % warp_size]));
}

}  // namespace gpulab::checkers
