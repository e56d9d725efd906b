// Finds data races within one launch, in shared and global memory.
//
// Two threads race when they touch the same byte, at least one writes, and nothing orders them.
// Each cell of memory remembers its last write and two reads, so a lucky schedule hides nothing.
// The lanes of a warp are separate threads. This file keeps those histories. ordering.hpp says what
// orders two accesses, and race_judge.hpp which unordered ones are harmless.
//
// A library's own kernels are not checked. cudart/work_queue.hpp finds races between launches.
#include <algorithm>

#include "simulator/checkers/race_judge.hpp"

namespace gpulab::checkers {
namespace {

// Every lane of an access, at the cell that lies `skip` bytes into it.
struct WarpAccess {
  const Access* access;
  Cells cells;
  U32 cell_bits;
  U32 skip;
  AccessRecord first;
  KnownOrder known_order;

  [[nodiscard]] Cell cell(unsigned lane) const { return cells[access->offsets[lane] >> cell_bits]; }
  [[nodiscard]] LaneAccess touch(unsigned lane) const {
    return {*access, lane, access->offsets[lane] + skip, 1U << cell_bits, first.for_lane(lane)};
  }

  // Whether the lanes' cells are one after another, for all 32. row() then has the first.
  [[nodiscard]] bool is_row() const {
    // The other lanes' cells are written back as they were, but they may be another worker's.
    const bool is_safe = access->lanes == all_lanes || !access->context.machine.is_worker();
    return access->is_row && access->size_bytes == 1U << cell_bits && is_safe;
  }
  [[nodiscard]] Cells row() const { return cells.from(access->row_start >> cell_bits); }

  // The lanes of the access that are known to be ordered after their records in this row.
  [[gnu::always_inline]] [[nodiscard]] Mask lanes_ordered_after(const AccessRecord* row) const {
    const Mask lanes = access->lanes;
    const auto times = [&](unsigned i) { return vectors::low_halves(row, i); };
    const KnownOrder known = known_order;
    const Mask old = vectors::mask_of([&](unsigned i) { return times(i) <= known.before - 1; });
    if ((lanes & ~old) == 0) return lanes;
    const U32 first_thread = first.thread();
    return lanes & (old | vectors::mask_of([&](unsigned i) {
                      const vectors::Narrow other =
                          vectors::high_halves(row, i) & AccessRecord::thread_bits;
                      return known.covers_in_launch(times(i), other,
                                                    vectors::narrow_lanes(i) + first_thread);
                    }));
  }
  // Replaces those lanes' records with the access's own, or with none.
  [[gnu::always_inline]] void record(AccessRecord* row, Mask lanes) const {
    replace(row, lanes, [&](unsigned i) { return first.bits() + (vectors::wide_lanes(i) << 32U); });
  }
  [[gnu::always_inline]] static void forget(AccessRecord* row, Mask lanes) {
    replace(row, lanes, [](unsigned) { return vectors::Wide{}; });
  }

  template <typename Records>
  [[gnu::always_inline]] static void replace(AccessRecord* row, Mask lanes,
                                             const Records& records) {
    vectors::Wide* const parts = vectors::wide(row);
    if (lanes == all_lanes) {
#pragma GCC unroll 8
      for (unsigned i = 0; i < vectors::wide_count; ++i) parts[i] = records(i);
      return;
    }
#pragma GCC unroll 8
    for (unsigned i = 0; i < vectors::wide_count; ++i)
      parts[i] = vectors::select(lanes, i, records(i), parts[i]);
  }
};

bool is_only_tested(ValueUses uses) { return uses.in_branch && !uses.as_data; }

// In shared memory, lanes that read different volatile words are assuming that a warp runs in step.
// That is wrong, however they use the values.
AccessKind kind_of(const Access& access, const Place& place, ValueUses uses) {
  const Instruction& instruction = access.instruction;
  if (instruction.order == Order::plain) return AccessKind::plain;
  if (instruction.order == Order::relaxed || place.library) {
    return instruction.scope == Scope::block ? AccessKind::block_atomic : AccessKind::atomic;
  }
  const bool reads_flag = access.act == Act::read && (uses.in_loop_exit || is_only_tested(uses)) &&
                          (access.uniform || access.region.about.space != Space::shared);
  return reads_flag ? AccessKind::atomic : AccessKind::volatile_data;
}

class RaceChecker : public Observer {
 public:
  explicit RaceChecker(Machine& machine) : machine_(&machine), judge_(machine, ordering_) {}

 private:
  [[nodiscard]] EventLevel event_level() const override { return EventLevel::every_access; }

  // The workers share the histories. Their clocks overlap, but no cell that one of them writes is
  // touched by another, or else the launch is run again.
  [[nodiscard]] std::unique_ptr<Observer> for_worker(Machine& worker) const override {
    auto copy = std::make_unique<RaceChecker>(worker);
    copy->ordering_.advance_to(ordering_.now());
    copy->era_ = era_;
    return copy;
  }

  void merge(const Observer& of_worker, bool /*is_kept*/) override {
    const auto& other = static_cast<const RaceChecker&>(of_worker);
    if (std::exchange(era_, other.era_) != other.era_) ordering_ = {};
    ordering_.advance_to(other.ordering_.now());
  }

  void on_launch(const Launch& /*launch*/) override {
    // Before the clock can overflow, a new era starts: the clock restarts, and old histories are
    // dropped.
    if (ordering_.now() > Time{1} << 30U) {
      ordering_ = {};
      ++era_;
    }
    ordering_.start_launch();
  }

  void on_launch_end(const Launch& /*launch*/) override {
    std::exchange(judge_, RaceJudge(*machine_, ordering_)).finish();
  }

  void on_block_start(const Block& block) override {
    ordering_.start_block(block);
    judge_.locks().start_block(block);
  }
  void on_block_turn(const Block& block) override {
    ordering_.start_turn(block);
    judge_.locks().start_turn(block);
  }
  void on_barrier(const Context& /*context*/, U32 /*barrier*/) override {
    ordering_.pass_barrier();
    judge_.locks().pass_barrier(ordering_.now());
  }
  void on_warp_sync(const Context& context, Mask members) override {
    ordering_.sync_warp(context.warp.index, members, context.warp.live);
  }
  void on_fence(const Context& context, Scope scope) override {
    ordering_.fence(context.warp.index, context.active, scope);
    judge_.locks().fence(context.warp.index, context.active, scope, ordering_.now());
  }

  // A copy that its own thread has waited for counts as written now. An mbarrier signals for the
  // others.
  void on_copy_end(const Context& /*context*/, const AsyncCopy& copy) override {
    const History* history = history_of(*copy.to, copy.size_bytes, era_);
    if (copy.barrier != 0 || copy.own_line == 0 || history == nullptr) return;
    for (U32 skip = 0; skip < copy.size_bytes; skip += 1U << history->cell_bits) {
      const Cell cell = history->cells[(copy.to_offset + skip) >> history->cell_bits];
      cell.write =
          AccessRecord(ordering_.now(), copy.thread, AccessKind::plain, false, copy.own_line);
      cell.forget_reads();
    }
  }

  void on_access(const Access& access) override {
    const Context& context = access.context;
    const Place place = context.place_of(access.instruction);
    const ValueUses uses = context.uses_of(access.instruction);
    const AccessKind access_kind = kind_of(access, place, uses);
    const bool signals = access_kind >= AccessKind::atomic ||
                         (access_kind == AccessKind::volatile_data && access.act == Act::write);
    // A library's signals are tracked, because they order the accesses of the student's functors.
    if ((place.own_line == 0 && !signals) || access.region.about.space == Space::constant ||
        ordering_.has_overflowed()) {
      return;
    }
    const History* history = usable_history(access.region, access.size_bytes, era_);
    if (history == nullptr) history = make_history(access);
    if (history == nullptr || machine_->is_read_only(access.region)) return;
    if (signals) ordering_.tick();
    if (access.act != Act::read) judge_.follow_locks(access);

    const bool is_shared = access.region.about.space == Space::shared;
    const KnownOrder known_order{is_shared ? ordering_.last_barrier() : ordering_.launch_start(),
                                 ordering_.turn_start(), ordering_.last_barrier(),
                                 ordering_.last_full_sync(context.warp.index)};
    const AccessRecord record(
        ordering_.now(), context.thread(0), access_kind,
        access.act == Act::read ? is_only_tested(uses) : access.act == Act::update, place.own_line);
    for (U32 skip = 0; skip < access.size_bytes; skip += 1U << history->cell_bits) {
      const WarpAccess sweep{&access,
                             history->cells.from(skip >> history->cell_bits),
                             history->cell_bits,
                             skip,
                             record,
                             known_order};
      if (signals) {
        signal_all(sweep, access.act == Act::update ? uses.in_branch : uses.in_loop_exit);
      } else if (access.act == Act::read) {
        if (!reads_row(sweep)) read_all(sweep);
      } else if (!writes_row(sweep)) {
        write_all(sweep);
      }
    }
  }

  // Null if the region is too large to check.
  [[gnu::noinline]] const History* make_history(const Access& access) {
    Region& region = access.region;
    if (is_too_large_to_check(region, access.size_bytes)) {
      if (machine_->is_first_report(DefectKind::too_large_to_check, 0))
        machine_->report({.kind = DefectKind::too_large_to_check, .buffer = region.about});
      return nullptr;
    }
    if (machine_->is_worker() && region.about.space != Space::shared) {
      throw NeedsMainThread{[&region, size_bytes = access.size_bytes, era = era_](Machine&) {
        history_of(region, size_bytes, era);
      }};
    }
    return history_of(region, access.size_bytes, era_);
  }

  // These two take all the lanes of a row at once. They change nothing, and return false, unless
  // the access is a row, and every earlier access is known to be ordered.
  [[gnu::always_inline]] static bool reads_row(const WarpAccess& sweep) {
    if (!sweep.is_row()) return false;
    const Cells row = sweep.row();
    const Mask lanes = sweep.access->lanes;
    if (sweep.lanes_ordered_after(row.writes) != lanes) return false;
    const Mask replace_oldest = sweep.lanes_ordered_after(row.oldest_reads);
    if (replace_oldest != 0) sweep.record(row.oldest_reads, replace_oldest);
    if (replace_oldest != lanes) sweep.record(row.latest_reads, lanes & ~replace_oldest);
    return true;
  }

  [[gnu::always_inline]] static bool writes_row(const WarpAccess& sweep) {
    if (!sweep.is_row()) return false;
    const Cells row = sweep.row();
    const Mask lanes = sweep.access->lanes;
    const Mask plain = vectors::mask_of([&](unsigned i) {
      return (vectors::high_halves(row.writes, i) & AccessRecord::kind_bits) == 0;
    });
    if ((sweep.lanes_ordered_after(row.writes) & plain &
         sweep.lanes_ordered_after(row.oldest_reads) &
         sweep.lanes_ordered_after(row.latest_reads)) != lanes)
      return false;
    sweep.record(row.writes, lanes);
    WarpAccess::forget(row.oldest_reads, lanes);
    WarpAccess::forget(row.latest_reads, lanes);
    return true;
  }

  // These two have a fast path for a cell whose earlier accesses are known to be ordered, as nearly
  // all are.
  [[gnu::noinline]] void read_all(const WarpAccess& given) {
    const WarpAccess sweep = given;  // A copy can stay in registers.
    const Mask lanes = sweep.access->lanes;
    // A cell keeps two reads, so of lanes that read one address the first and the last will do.
    for (const unsigned lane : Lanes{
             sweep.access->uniform ? lane_bit(first_lane(lanes)) | std::bit_floor(lanes) : lanes}) {
      const Cell cell = sweep.cell(lane);
      const AccessRecord mine = sweep.first.for_lane(lane);
      if (!sweep.known_order.covers(cell.write, mine)) [[unlikely]] {
        judge_.judge(cell.write, Act::write, sweep.touch(lane));
      }
      cell.add_read(mine, sweep.known_order);
    }
  }

  [[gnu::noinline]] void write_all(const WarpAccess& given) {
    const WarpAccess sweep = given;
    for (const unsigned lane : Lanes{sweep.access->lanes}) {
      const Cell cell = sweep.cell(lane);
      const AccessRecord mine = sweep.first.for_lane(lane);
      if (sweep.known_order.covers(cell.write, mine) &&
          sweep.known_order.covers(cell.oldest_read, mine) &&
          sweep.known_order.covers(cell.latest_read, mine) && cell.write.is(AccessKind::plain))
          [[likely]] {
        cell.write = mine;
        cell.forget_reads();
      } else {
        write(cell, sweep.touch(lane), KnownOrder(sweep.known_order));
      }
    }
  }

  [[gnu::noinline]] void write(const Cell& cell, LaneAccess touch, const KnownOrder& known_order) {
    AccessRecord& mine = touch.record;
    // A plain store after a fence may release a lock.
    if (mine.is(AccessKind::plain) && cell.write.time() >= known_order.before &&
        ordering_.has_just_fenced(mine.thread()) && judge_.is_signal(cell.write, touch)) {
      ordering_.tick();
      ordering_.send_signal(mine.thread());
      mine = AccessRecord(ordering_.now(), mine.thread(), AccessKind::atomic, false, mine.line());
    }
    if (!known_order.covers(cell.write, mine)) judge_.judge(cell.write, Act::write, touch);
    for (const AccessRecord earlier : cell.reads()) {
      if (!known_order.covers(earlier, mine)) judge_.judge(earlier, Act::read, touch);
    }
    cell.write = mine;
    if (!mine.is_atomic()) cell.forget_reads();
  }

  // `waits` says that the threads are waiting for the words to change.
  [[gnu::noinline]] void signal_all(const WarpAccess& sweep, bool waits) {
    for (const unsigned lane : Lanes{sweep.access->lanes}) {
      if (waits) judge_.note_flag(sweep.touch(lane));
      signal(sweep.cell(lane), sweep.touch(lane), sweep.known_order);
    }
  }

  void signal(const Cell& cell, const LaneAccess& touch, const KnownOrder& known_order) {
    const U32 thread = touch.record.thread();
    const Act act = touch.access.act;
    if (act != Act::write && !cell.write.is(AccessKind::plain) &&
        cell.write.time() >= known_order.before) {
      ordering_.receive_signal(thread, cell.write.time());
    }
    if (act == Act::read) {
      if (!known_order.covers(cell.write, touch.record))
        judge_.judge(cell.write, Act::write, touch);
      cell.add_read(touch.record, known_order);
      return;
    }
    for (const AccessRecord earlier : cell.reads()) {
      if (act == Act::update && earlier.warp() == thread / warp_size &&
          earlier.time() >= std::max(known_order.barrier, known_order.turn_start)) {
        judge_.note_atomic_after(earlier, touch.access);
      }
    }
    ordering_.send_signal(thread);
    write(cell, touch, known_order);
  }

  Machine* machine_;
  Ordering ordering_;
  RaceJudge judge_;
  U32 era_ = 0;
};

}  // namespace

std::unique_ptr<Observer> race_checker(Machine& machine) {
  return std::make_unique<RaceChecker>(machine);
}

}  // namespace gpulab::checkers
