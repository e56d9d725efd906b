// Finds accesses to shared memory that an asynchronous copy has yet to fill. That is a race even
// within one thread, and no barrier cures it.
#include <algorithm>

#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class AsyncCopyChecker : public Observer {
  static constexpr U32 word_bytes = 4;  // The smallest copy.

  struct Copier {
    U32 own_line = 0;  // 0 if no copy is in flight.
    U32 thread = 0;
  };

  [[nodiscard]] EventLevel event_level() const override { return EventLevel::every_access; }

  [[nodiscard]] std::unique_ptr<Observer> for_worker(Machine& /*worker*/) const override {
    return std::make_unique<AsyncCopyChecker>();
  }

  void on_launch(const Launch& /*launch*/) override { in_flight_.clear(); }

  void on_block_start(const Block& block) override {
    if (in_flight_.empty()) return;
    for (const Block::Shared& shared : block.shared) in_flight_.erase(shared.region.get());
  }

  void on_copy_start(const Context& /*context*/, const AsyncCopy& copy) override {
    mark(copy, {copy.own_line, copy.thread});
  }
  void on_copy_end(const Context& /*context*/, const AsyncCopy& copy) override { mark(copy, {}); }

  void mark(const AsyncCopy& copy, Copier copier) {
    std::vector<Copier>& words = in_flight_[copy.to];
    words.resize((copy.to->size_bytes / word_bytes) + 1);
    std::fill_n(&words[copy.to_offset / word_bytes], copy.size_bytes / word_bytes, copier);
  }

  void on_access(const Access& access) override {
    if (in_flight_.empty() || access.instruction.elements == 0) return;
    const auto words = in_flight_.find(&access.region);
    if (words == in_flight_.end()) return;
    for (const unsigned lane : Lanes{access.lanes}) {
      for (U32 skip = 0; skip < access.size_bytes; skip += word_bytes) {
        const Copier copier = words->second[(access.offsets[lane] + skip) / word_bytes];
        if (copier.own_line != 0) report(access, lane, copier);
      }
    }
  }

  static void report(const Access& access, unsigned lane, Copier copier) {
    const Context& context = access.context;
    Machine& machine = context.machine;
    const U32 line = context.place_of(access.instruction).own_line;
    if (line == 0 || !machine.is_first_report(DefectKind::race, line, ~copier.own_line)) return;
    machine.report({.kind = DefectKind::race,
                    .actor = machine.actor(context, access.instruction, lane, access.act),
                    .other = {{machine.program().sources().own_line(copier.own_line)},
                              context.block.index,
                              context.launch.block.place_of(copier.thread),
                              Act::write},
                    .buffer = access.region.about,
                    .offset = access.offsets[lane],
                    .size_bytes = access.size_bytes,
                    .cause = protocol::RaceCause::copy_in_flight});
  }

  std::unordered_map<const Region*, std::vector<Copier>> in_flight_;  // For each word.
};

}  // namespace

std::unique_ptr<Observer> async_copy_checker() { return std::make_unique<AsyncCopyChecker>(); }

}  // namespace gpulab::checkers
