// Finds data races in shared and global memory.
//
// Two threads race when they touch the same byte, at least one writes, and nothing orders them.
// Each cell of memory remembers its last write and two reads, so a lucky schedule hides nothing.
// The lanes of a warp are separate threads. These pairs are not reported:
// - two writes of equal values;
// - an atomic, and another atomic or a volatile access;
// - an atomic, and a plain read on a line that leads to an atomic on the same address. That is how
//   a compare-and-swap loop starts.
//
// In global memory, a volatile access counts as atomic. In shared memory it counts as atomic only
// if it looks like a flag. Code that assumes that a warp runs in step is volatile too, and is
// wrong.
//
// Launches count as ordered even in different streams. A library's own kernels are not checked.
#include <algorithm>
#include <cstring>

#include "simulator/checkers/history.hpp"

namespace gpulab::checkers {
namespace {

// One lane at one cell.
struct LaneAccess {
  const Access& access;
  unsigned lane;
  U32 offset;
  U32 size_bytes;
  AccessRecord record;
};

// Every lane of an access, at the cell that lies `skip` bytes into it.
struct WarpAccess {
  const Access* access;
  Cell* cells;
  U32 cell_bits;
  U32 skip;
  AccessRecord first;
  KnownOrder known_order;

  [[nodiscard]] Cell& cell(unsigned lane) const {
    return cells[access->offsets[lane] >> cell_bits];
  }
  [[nodiscard]] LaneAccess touch(unsigned lane) const {
    return {*access, lane, access->offsets[lane] + skip, 1U << cell_bits, first.for_lane(lane)};
  }
};

std::array<U8, 32> bytes_written(const Access& access, unsigned lane) {
  std::array<U8, 32> bytes{};
  const std::size_t size = access.size_bytes / access.instruction.elements;
  for (std::size_t i = 0; i < access.instruction.elements; ++i) {
    const U64 value = access.context.value(access.instruction.sources[i + 1], lane);
    std::memcpy(&bytes.at(i * size), &value, size);
  }
  return bytes;
}

class RaceChecker : public Observer {
 public:
  explicit RaceChecker(Machine& machine) : machine_(&machine) {}

 private:
  [[nodiscard]] EventLevel event_level() const override { return EventLevel::every_access; }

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
    for (auto& [lines, defect] : std::exchange(undecided_races_, {})) {
      if (!reads_before_atomics_.contains(lines.first) &&
          is_first_report(lines.first, lines.second)) {
        machine_->report(std::move(defect));
      }
    }
    known_ = {};
  }

  void on_block_start(const Block& block) override { ordering_.start_block(block); }
  void on_block_turn(const Block& block) override { ordering_.start_turn(block); }
  void on_barrier(const Context& /*context*/, U32 /*barrier*/) override {
    ordering_.pass_barrier();
  }
  void on_warp_sync(const Context& context, Mask members) override {
    ordering_.sync_warp(context.warp.index, members, context.warp.live);
  }
  void on_fence(const Context& context, Scope scope) override {
    ordering_.fence(context.warp.index, context.active, scope);
  }

  [[nodiscard]] AccessKind strength_of(const Access& access, const Place& place) const {
    const Order order = access.instruction.order;
    if (order != Order::volatile_access) {
      return order == Order::plain ? AccessKind::plain : AccessKind::atomic;
    }
    const bool is_flag =
        access.act == Act::read
            ? access.uniform
            : ordering_.has_just_fenced(access.context.thread(first_lane(access.lanes)));
    return access.region.about.space != Space::shared || place.library || is_flag
               ? AccessKind::atomic
               : AccessKind::volatile_data;
  }

  void on_access(const Access& access) override {
    const Context& context = access.context;
    const Place place = context.place_of(access.instruction);
    const AccessKind access_kind = strength_of(access, place);
    // A library's signals are tracked, because they order the accesses of the student's functors.
    const bool matters = place.own_line != 0 || access_kind == AccessKind::atomic;
    if (!matters || access.region.about.space == Space::constant || ordering_.has_overflowed()) {
      return;
    }
    const History* history = history_of(access.region, access.size_bytes, era_);
    if (history == nullptr) {
      report_unchecked(access.region);
      return;
    }
    if (access_kind == AccessKind::atomic) ordering_.tick();

    const bool is_shared = access.region.about.space == Space::shared;
    const KnownOrder known_order{is_shared ? ordering_.last_barrier() : ordering_.launch_start(),
                                 ordering_.turn_start(), ordering_.last_barrier(),
                                 ordering_.last_full_sync(context.warp.index)};
    const AccessRecord record(ordering_.now(), context.thread(0), access_kind,
                              access.act == Act::update, place.own_line);
    for (U32 skip = 0; skip < access.size_bytes; skip += 1U << history->cell_bits) {
      const WarpAccess sweep{&access,
                             history->cells() + (skip >> history->cell_bits),
                             history->cell_bits,
                             skip,
                             record,
                             known_order};
      if (access_kind == AccessKind::atomic) {
        for (const unsigned lane : Lanes{access.lanes}) {
          signal(sweep.cell(lane), sweep.touch(lane), known_order);
        }
      } else if (access.act == Act::read) {
        read_all(sweep);
      } else {
        write_all(sweep);
      }
    }
  }

  // These two have a fast path for a cell whose earlier accesses are known to be ordered, as nearly
  // all are.
  void read_all(const WarpAccess sweep) {
    const Mask lanes = sweep.access->lanes;
    // A cell keeps two reads, so of lanes that read one address the first and the last will do.
    for (const unsigned lane : Lanes{
             sweep.access->uniform ? lane_bit(first_lane(lanes)) | std::bit_floor(lanes) : lanes}) {
      Cell& cell = sweep.cell(lane);
      const AccessRecord mine = sweep.first.for_lane(lane);
      if (!sweep.known_order.covers(cell.write, mine)) [[unlikely]] {
        judge(cell.write, Act::write, sweep.touch(lane));
      }
      cell.add_read(mine, sweep.known_order);
    }
  }

  void write_all(const WarpAccess sweep) {
    for (const unsigned lane : Lanes{sweep.access->lanes}) {
      Cell& cell = sweep.cell(lane);
      const AccessRecord mine = sweep.first.for_lane(lane);
      if (sweep.known_order.covers(cell.write, mine) &&
          sweep.known_order.covers(cell.reads[0], mine) &&
          sweep.known_order.covers(cell.reads[1], mine) && !cell.write.is(AccessKind::atomic))
          [[likely]] {
        cell = {mine};
      } else {
        write(cell, sweep.touch(lane), KnownOrder(sweep.known_order));
      }
    }
  }

  [[gnu::noinline]] void write(Cell& cell, LaneAccess touch, const KnownOrder& known_order) {
    AccessRecord& mine = touch.record;
    // A plain store after a fence may release a lock.
    if (cell.write.is(AccessKind::atomic) && cell.write.time() >= known_order.before &&
        mine.is(AccessKind::plain) && ordering_.has_just_fenced(mine.thread())) {
      ordering_.tick();
      ordering_.send_signal(mine.thread());
      mine = AccessRecord(ordering_.now(), mine.thread(), AccessKind::atomic, false, mine.line());
    }
    if (!known_order.covers(cell.write, mine)) judge(cell.write, Act::write, touch);
    for (const AccessRecord earlier : cell.reads) {
      if (!known_order.covers(earlier, mine)) judge(earlier, Act::read, touch);
    }
    cell.write = mine;
    if (!mine.is(AccessKind::atomic)) cell.reads = {};
  }

  void signal(Cell& cell, const LaneAccess& touch, const KnownOrder& known_order) {
    const U32 thread = touch.record.thread();
    const Act act = touch.access.act;
    if (act != Act::write && cell.write.is(AccessKind::atomic) &&
        cell.write.time() >= known_order.before) {
      ordering_.receive_signal(thread, cell.write.time());
    }
    if (act == Act::read) {
      if (!known_order.covers(cell.write, touch.record)) judge(cell.write, Act::write, touch);
      cell.add_read(touch.record, known_order);
      return;
    }
    for (const AccessRecord earlier : cell.reads) {
      if (act == Act::update && earlier.warp() == thread / warp_size &&
          earlier.time() >= std::max(known_order.barrier, known_order.turn_start)) {
        reads_before_atomics_.insert(earlier.line());
      }
    }
    ordering_.send_signal(thread);
    write(cell, touch, known_order);
  }

  static bool writes_same_value(AccessRecord earlier, const LaneAccess& touch) {
    const Access& access = touch.access;
    if (access.act != Act::write || earlier.updates()) return false;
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

  [[gnu::noinline]] void judge(AccessRecord earlier, Act earlier_act, const LaneAccess& touch) {
    const AccessRecord& mine = touch.record;
    const bool any_atomic = earlier.is(AccessKind::atomic) || mine.is(AccessKind::atomic);
    if (any_atomic && !earlier.is(AccessKind::plain) && !mine.is(AccessKind::plain)) return;
    const Act act = touch.access.act;
    const std::pair<U32, U32> lines = act == Act::read ? std::pair(mine.line(), earlier.line())
                                                       : std::pair(earlier.line(), mine.line());
    if (earlier.line() == 0 || mine.line() == 0 || lines == known_) return;
    // The thread that has the last ticket may reset the counter.
    if (earlier.is(AccessKind::atomic) && act == Act::write &&
        earlier.time() < ordering_.horizon(mine.thread())) {
      return;
    }
    if (ordering_.is_ordered(earlier.time(), earlier.thread(), mine.thread())) return;
    if (earlier_act == Act::write && writes_same_value(earlier, touch)) return;

    const bool reads_plainly = (act == Act::read && mine.is(AccessKind::plain)) ||
                               (earlier_act == Act::read && earlier.is(AccessKind::plain));
    if (any_atomic && reads_plainly) {
      if (!undecided_races_.contains(lines))
        undecided_races_[lines] = describe(earlier, earlier_act, touch);
      return;
    }
    known_ = lines;
    if (is_first_report(mine.line(), earlier.line())) {
      machine_->report(describe(earlier, earlier_act, touch));
    }
  }

  bool is_first_report(U32 first, U32 second) {
    return machine_->is_first_report(DefectKind::race, std::min(first, second),
                                     std::max(first, second));
  }

  [[nodiscard]] protocol::Defect describe(AccessRecord earlier, Act earlier_act,
                                          const LaneAccess& touch) const {
    const Access& access = touch.access;
    const Launch& launch = access.context.launch;
    return {.kind = DefectKind::race,
            .actor = machine_->actor(access.context, access.instruction, touch.lane, access.act),
            .other = {{machine_->program().sources().own_line(earlier.line())},
                      launch.grid.place_of(ordering_.block_at(earlier.time())),
                      launch.block.place_of(earlier.thread()),
                      earlier.updates() ? Act::update : earlier_act},
            .buffer = access.region.about,
            .offset = access.offsets[touch.lane],
            .size_bytes = access.size_bytes};
  }

  void report_unchecked(const Region& region) {
    if (machine_->is_first_report(DefectKind::too_large_to_check, 0)) {
      machine_->report({.kind = DefectKind::too_large_to_check, .buffer = region.about});
    }
  }

  Machine* machine_;
  Ordering ordering_;
  U32 era_ = 0;
  std::pair<U32, U32> known_;  // The lines of the last race, which usually repeats many times.
  std::set<U32> reads_before_atomics_;
  std::map<std::pair<U32, U32>, protocol::Defect>
      undecided_races_;  // By the plain read's line, then the atomic's.
};

}  // namespace

std::unique_ptr<Observer> race_checker(Machine& machine) {
  return std::make_unique<RaceChecker>(machine);
}

}  // namespace gpulab::checkers
