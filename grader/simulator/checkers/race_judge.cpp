#include "simulator/checkers/race_judge.hpp"

#include <algorithm>

namespace gpulab::checkers {
namespace {

U64 word_of(const LaneAccess& touch) { return (touch.access.region.base + touch.offset) / 4; }

bool writes_same_value(AccessRecord earlier, const LaneAccess& touch) {
  const Access& access = touch.access;
  if (access.act != Act::write || earlier.updates()) return false;
  if (access.instruction.elements == 0) return true;  // The value is not known, so it may be.
  const U32 skip = touch.offset - access.offsets[touch.lane];
  // An earlier lane of this same instruction has not stored its value yet.
  const unsigned lane = earlier.thread() % warp_size;
  const bool is_pending =
      earlier.time() == touch.record.time() && earlier.thread() < touch.record.thread() &&
      earlier.warp() == access.context.warp.index && has_lane(access.lanes, lane) &&
      access.offsets[lane] == access.offsets[touch.lane];
  const auto theirs = bytes_written(access, lane);
  return std::memcmp(&bytes_written(access, touch.lane).at(skip),
                     is_pending ? &theirs.at(skip) : access.region.bytes + touch.offset,
                     touch.size_bytes) == 0;
}

// Whether the two are safe together in any order, as far as their kinds tell.
bool are_compatible(AccessRecord earlier, AccessRecord mine, bool one_reads) {
  if (earlier.is(AccessKind::plain) || mine.is(AccessKind::plain)) return false;
  if (earlier.is(AccessKind::atomic) && mine.is(AccessKind::atomic)) return true;
  return one_reads && earlier.is_atomic() != mine.is_atomic();
}

}  // namespace

void RaceJudge::judge(AccessRecord earlier, Act earlier_act, const LaneAccess& touch) {
  const AccessRecord mine = touch.record;
  const Act act = touch.access.act;
  if (are_compatible(earlier, mine, act == Act::read || earlier_act == Act::read) ||
      earlier.line() == 0 || mine.line() == 0) {
    return;
  }
  const Conflict conflict{earlier, earlier_act, touch,
                          act == Act::read ? LinePair(mine.line(), earlier.line())
                                           : LinePair(earlier.line(), mine.line()),
                          ordering_->block_at(earlier.time()) == ordering_->running_block()
                              ? Scope::block
                              : Scope::device};
  if (known_ == std::pair(conflict.lines, conflict.scope)) return;
  if (earlier.is_atomic() && mine.is_atomic() && conflict.scope == Scope::block) return;
  const bool is_earlier_signal = is_signal(earlier, touch);
  if (is_earlier_signal && !earlier.is(AccessKind::block_atomic) &&
      !mine.is(AccessKind::block_atomic) && is_signal(mine, touch)) {
    return;
  }
  // The thread that has the last ticket may reset the counter.
  if (is_earlier_signal && act == Act::write && earlier.time() < ordering_->horizon(mine.thread()))
    return;
  if (ordering_->is_synchronised(earlier.time(), earlier.thread(), mine.thread())) return;
  if (earlier_act == Act::write && writes_same_value(earlier, touch)) return;
  if (!judge_by_locks(conflict) &&
      !ordering_->is_signalled(earlier.time(), earlier.thread(), mine.thread())) {
    judge_unordered(conflict);
  }
}

// Returns true if both accesses are made under the same lock.
bool RaceJudge::judge_by_locks(const Conflict& conflict) {
  const Time now = ordering_->now();
  const Time then = conflict.earlier.time();
  Locks::Held* mine = locks_.section_of(conflict.touch.record.thread(), now);
  if (mine == nullptr || mine->lock == address_in(conflict.touch.access, conflict.touch.lane))
    return false;
  const CriticalSection* theirs =
      locks_.section_around(mine->lock, ordering_->block_at(then), conflict.earlier.thread(), then);
  if (theirs == nullptr) return false;
  if (!theirs->has_fence_after(then, conflict.scope)) {
    report(conflict, RaceCause::no_release_fence);
  } else if (!theirs->has_fence_before(then, conflict.scope) ||
             !mine->has_fence_before(now, conflict.scope)) {
    report(conflict, RaceCause::no_acquire_fence);
  } else if (!mine->unreleased || mine->unreleased->time != now ||
             mine->unreleased->scope < conflict.scope) {
    mine->unreleased = {now, conflict.scope, conflict.lines,
                        describe(conflict, RaceCause::no_release_fence)};
  }
  return true;
}

void RaceJudge::judge_unordered(const Conflict& conflict) {
  const AccessRecord earlier = conflict.earlier;
  const AccessRecord mine = conflict.touch.record;
  const bool is_read_and_atomic =
      (conflict.touch.access.act == Act::read && earlier.is_atomic() &&
       mine.is(AccessKind::plain)) ||
      (conflict.earlier_act == Act::read && mine.is_atomic() && earlier.is(AccessKind::plain));
  const bool has_plain = earlier.is(AccessKind::plain) || mine.is(AccessKind::plain);
  if (earlier.is_atomic() && mine.is_atomic()) {
    report(conflict, RaceCause::block_scope);
  } else if (has_plain && !is_read_and_atomic) {
    report(conflict, RaceCause::unordered);
  } else if (const std::pair key(conflict.lines, conflict.scope); !undecided_.contains(key)) {
    undecided_[key] = {
        describe(conflict, has_plain ? RaceCause::unordered : RaceCause::only_volatile),
        word_of(conflict.touch)};
  }
}

void RaceJudge::note_flag(const LaneAccess& touch) {
  for (U64 word = 0; 4 * word < touch.size_bytes; ++word) flags_.insert(word_of(touch) + word);
}

bool RaceJudge::is_signal(AccessRecord earlier, const LaneAccess& touch) const {
  return earlier.is_atomic() ||
         (earlier.is(AccessKind::volatile_data) && flags_.contains(word_of(touch)));
}

void RaceJudge::note_atomic_after(AccessRecord read, const Access& atomic) {
  reads_before_atomics_[read.line()] |=
      atomic.context.uses_of(atomic.instruction).in_branch ||
      (read.is_only_tested() && atomic.instruction.atomic_kind != AtomicKind::counts);
}

void RaceJudge::follow_locks(const Access& access) {
  for (const unsigned lane : Lanes{locks_.may_concern(access) ? access.lanes : 0}) {
    std::optional<Locks::Held> released = locks_.note_write(access, lane, *ordering_);
    if (!released || !released->unreleased) continue;
    auto& [time, scope, lines, race] = *released->unreleased;
    if (!released->has_fence_after(time, scope) && is_first_report(lines, scope))
      machine_->report(std::move(race));
  }
}

void RaceJudge::finish() {
  for (auto& [key, undecided] : undecided_) {
    const auto [lines, scope] = key;
    protocol::Defect& race = undecided.race;
    if (race.cause == RaceCause::only_volatile) {
      if (flags_.contains(undecided.word)) continue;
    } else if (const auto read = reads_before_atomics_.find(lines.first);
               read != reads_before_atomics_.end()) {
      if (read->second) continue;
      race.cause = RaceCause::read_before_atomic;
    }
    if (is_first_report(lines, scope)) machine_->report(std::move(race));
  }
}

protocol::Defect RaceJudge::describe(const Conflict& conflict, RaceCause cause) const {
  const auto& [earlier, earlier_act, touch, lines, scope] = conflict;
  const Access& access = touch.access;
  const Launch& launch = access.context.launch;
  return {.kind = DefectKind::race,
          .actor = machine_->actor(access.context, access.instruction, touch.lane, access.act),
          .other = {{machine_->program().sources().own_line(earlier.line())},
                    launch.grid.place_of(ordering_->block_at(earlier.time())),
                    launch.block.place_of(earlier.thread()),
                    earlier_act == Act::write && earlier.updates() ? Act::update : earlier_act},
          .buffer = access.region.about,
          .offset = access.offsets[touch.lane],
          .size_bytes = access.size_bytes,
          .cause = cause};
}

void RaceJudge::report(const Conflict& conflict, RaceCause cause) {
  known_ = {conflict.lines, conflict.scope};
  if (is_first_report(conflict.lines, conflict.scope)) machine_->report(describe(conflict, cause));
}

// Two lines that race within a block may race between blocks too, and that needs another fix. So
// each case is reported.
bool RaceJudge::is_first_report(LinePair lines, Scope scope) {
  const auto [first, second] = std::minmax(lines.first, lines.second);
  return machine_->is_first_report(DefectKind::race, first, (2 * second) + static_cast<U32>(scope));
}

}  // namespace gpulab::checkers
