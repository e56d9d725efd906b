// Finds races in shared and global memory.
//
// Two threads race when they touch the same byte, at least one writes, and nothing orders them.
// Each cell of memory remembers its last write and two reads, so a lucky schedule hides nothing.
// The lanes of a warp are separate threads. These pairs are excused:
//  - two writes of equal values;
//  - an atomic with an atomic or a volatile access;
//  - an atomic with a plain read on a line that is seen to lead to an atomic on the same address,
//    which is how a compare-and-swap loop starts.
//
// A volatile access counts as atomic in global memory. In shared memory it does only if it looks
// like a flag, since code that trusts a warp to run in step is volatile too, and is wrong.
//
// Launches count as ordered even in different streams, and a library's own kernels are not checked.
#include <algorithm>
#include <cstring>

#include "simulator/checkers/history.hpp"

namespace gpulab::checkers {
namespace {

// One lane at one cell.
struct Touch {
  const Access& access;
  unsigned lane;
  U32 offset;
  U32 size_bytes;
  Record record;
};

// Every lane of an access, at the cell that lies `skip` bytes into it.
struct Sweep {
  const Access* access;
  Cell* cells;
  U32 cell_bits;
  U32 skip;
  Record first;
  Settled settled;

  [[nodiscard]] Cell& cell(unsigned lane) const {
    return cells[access->offsets[lane] >> cell_bits];
  }
  [[nodiscard]] Touch touch(unsigned lane) const {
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
  [[nodiscard]] Pace pace() const override { return Pace::every_access; }

  void on_launch(const Launch& /*launch*/) override {
    // Histories of an earlier era are dropped, so that the clock can start again.
    if (ordering_.now() > Time{1} << 30U) {
      ordering_ = {};
      ++era_;
    }
    ordering_.start_launch();
  }

  void on_launch_end(const Launch& /*launch*/) override {
    for (auto& [lines, defect] : std::exchange(doubtful_, {})) {
      if (!hopeful_lines_.contains(lines.first) && is_news(lines.first, lines.second)) {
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

  [[nodiscard]] Strength strength_of(const Access& access, const Place& place) const {
    const Order order = access.instruction.order;
    if (order != Order::volatile_access) {
      return order == Order::plain ? Strength::plain : Strength::atomic;
    }
    const bool is_flag =
        access.act == Act::read
            ? access.uniform
            : ordering_.has_just_fenced(access.context.thread(first_lane(access.lanes)));
    return access.region.about.space != Space::shared || place.library || is_flag
               ? Strength::atomic
               : Strength::volatile_data;
  }

  void on_access(const Access& access) override {
    const Context& context = access.context;
    const Place place = context.place_of(access.instruction);
    const Strength strength = strength_of(access, place);
    // A library's signals are followed, since they order what the student's functors do.
    const bool matters = place.own_line != 0 || strength == Strength::atomic;
    if (!matters || access.region.about.space == Space::constant || ordering_.has_overflowed()) {
      return;
    }
    const History* history = history_of(access.region, access.size_bytes, era_);
    if (history == nullptr) {
      report_unchecked(access.region);
      return;
    }
    if (strength == Strength::atomic) ordering_.tick();

    const bool is_shared = access.region.about.space == Space::shared;
    const Settled settled{is_shared ? ordering_.last_barrier() : ordering_.launch_start(),
                          ordering_.turn_start(), ordering_.last_barrier(),
                          ordering_.last_full_sync(context.warp.index)};
    const Record record(ordering_.now(), context.thread(0), strength, access.act == Act::update,
                        place.own_line);
    for (U32 skip = 0; skip < access.size_bytes; skip += 1U << history->cell_bits) {
      const Sweep sweep{&access,
                        history->cells() + (skip >> history->cell_bits),
                        history->cell_bits,
                        skip,
                        record,
                        settled};
      if (strength == Strength::atomic) {
        for (const unsigned lane : Lanes{access.lanes}) {
          signal(sweep.cell(lane), sweep.touch(lane), settled);
        }
      } else if (access.act == Act::read) {
        read_all(sweep);
      } else {
        write_all(sweep);
      }
    }
  }

  // These two deal at once with a cell that is settled, which nearly every one is.
  void read_all(const Sweep sweep) {
    const Mask lanes = sweep.access->lanes;
    // A cell keeps two reads, so of lanes that read one address the first and the last will do.
    for (const unsigned lane : Lanes{
             sweep.access->uniform ? lane_bit(first_lane(lanes)) | std::bit_floor(lanes) : lanes}) {
      Cell& cell = sweep.cell(lane);
      const Record mine = sweep.first.for_lane(lane);
      if (!sweep.settled.covers(cell.write, mine)) [[unlikely]] {
        judge(cell.write, Act::write, sweep.touch(lane));
      }
      cell.add_read(mine, sweep.settled);
    }
  }

  void write_all(const Sweep sweep) {
    for (const unsigned lane : Lanes{sweep.access->lanes}) {
      Cell& cell = sweep.cell(lane);
      const Record mine = sweep.first.for_lane(lane);
      if (sweep.settled.covers(cell.write, mine) && sweep.settled.covers(cell.reads[0], mine) &&
          sweep.settled.covers(cell.reads[1], mine) && !cell.write.is(Strength::atomic))
          [[likely]] {
        cell = {mine};
      } else {
        write(cell, sweep.touch(lane), Settled(sweep.settled));
      }
    }
  }

  [[gnu::noinline]] void write(Cell& cell, Touch touch, const Settled& settled) {
    Record& mine = touch.record;
    // A lock may be opened by a plain store after a fence.
    if (cell.write.is(Strength::atomic) && cell.write.time() >= settled.before &&
        mine.is(Strength::plain) && ordering_.has_just_fenced(mine.thread())) {
      ordering_.tick();
      ordering_.send_signal(mine.thread());
      mine = Record(ordering_.now(), mine.thread(), Strength::atomic, false, mine.line());
    }
    if (!settled.covers(cell.write, mine)) judge(cell.write, Act::write, touch);
    for (const Record earlier : cell.reads) {
      if (!settled.covers(earlier, mine)) judge(earlier, Act::read, touch);
    }
    cell.write = mine;
    if (!mine.is(Strength::atomic)) cell.reads = {};
  }

  void signal(Cell& cell, const Touch& touch, const Settled& settled) {
    const U32 thread = touch.record.thread();
    const Act act = touch.access.act;
    if (act != Act::write && cell.write.is(Strength::atomic) &&
        cell.write.time() >= settled.before) {
      ordering_.receive_signal(thread, cell.write.time());
    }
    if (act == Act::read) {
      if (!settled.covers(cell.write, touch.record)) judge(cell.write, Act::write, touch);
      cell.add_read(touch.record, settled);
      return;
    }
    for (const Record earlier : cell.reads) {
      if (act == Act::update && earlier.warp() == thread / warp_size &&
          earlier.time() >= std::max(settled.barrier, settled.turn_start)) {
        hopeful_lines_.insert(earlier.line());
      }
    }
    ordering_.send_signal(thread);
    write(cell, touch, settled);
  }

  static bool writes_same_value(Record earlier, const Touch& touch) {
    const Access& access = touch.access;
    if (access.act != Act::write || earlier.updates()) return false;
    const U32 skip = touch.offset - access.offsets[touch.lane];
    // An earlier lane of this very instruction has not stored yet.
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

  [[gnu::noinline]] void judge(Record earlier, Act earlier_act, const Touch& touch) {
    const Record& mine = touch.record;
    const bool any_atomic = earlier.is(Strength::atomic) || mine.is(Strength::atomic);
    if (any_atomic && !earlier.is(Strength::plain) && !mine.is(Strength::plain)) return;
    const Act act = touch.access.act;
    const std::pair<U32, U32> lines = act == Act::read ? std::pair(mine.line(), earlier.line())
                                                       : std::pair(earlier.line(), mine.line());
    if (earlier.line() == 0 || mine.line() == 0 || lines == known_) return;
    // The thread that has the last ticket may reset the counter.
    if (earlier.is(Strength::atomic) && act == Act::write &&
        earlier.time() < ordering_.horizon(mine.thread())) {
      return;
    }
    if (ordering_.is_ordered(earlier.time(), earlier.thread(), mine.thread())) return;
    if (earlier_act == Act::write && writes_same_value(earlier, touch)) return;

    const bool reads_plainly = (act == Act::read && mine.is(Strength::plain)) ||
                               (earlier_act == Act::read && earlier.is(Strength::plain));
    if (any_atomic && reads_plainly) {
      if (!doubtful_.contains(lines)) doubtful_[lines] = describe(earlier, earlier_act, touch);
      return;
    }
    known_ = lines;
    if (is_news(mine.line(), earlier.line())) {
      machine_->report(describe(earlier, earlier_act, touch));
    }
  }

  bool is_news(U32 first, U32 second) {
    return machine_->is_news(DefectKind::race, std::min(first, second), std::max(first, second));
  }

  [[nodiscard]] protocol::Defect describe(Record earlier, Act earlier_act,
                                          const Touch& touch) const {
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
    if (machine_->is_news(DefectKind::too_large_to_check, 0)) {
      machine_->report({.kind = DefectKind::too_large_to_check, .buffer = region.about});
    }
  }

  Machine* machine_;
  Ordering ordering_;
  U32 era_ = 0;
  std::pair<U32, U32> known_;  // The lines of the last race, which tends to come again and again.
  std::set<U32> hopeful_lines_;
  std::map<std::pair<U32, U32>, protocol::Defect>
      doubtful_;  // By the plain read's line, then the atomic's.
};

}  // namespace

std::unique_ptr<Observer> race_checker(Machine& machine) {
  return std::make_unique<RaceChecker>(machine);
}

}  // namespace gpulab::checkers
