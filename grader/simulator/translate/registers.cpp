// Linear-scan register allocation. The lanes of a warp may be at different instructions. But an
// instruction writes only its active lanes, so an allocation that is right for one thread is right
// for a warp.
#include <algorithm>
#include <queue>
#include <utility>

#include "simulator/translate/flow.hpp"

namespace gpulab::translate {
namespace {

using machine::BasicBlock;
using machine::CallSlot;
using machine::Function;
using machine::Instruction;
using machine::Operand;
using machine::U32;

enum class RegisterUse : bool { reads, writes };

// Calls visit(operand, use, step) for every register of a basic block, in the order of execution.
template <typename Visit>
void for_each_register(BasicBlock& basic_block, const Visit& visit) {
  U32 step = 0;
  const auto one = [&](Operand& operand, RegisterUse use) {
    if (operand.is_register()) visit(operand, use, step);
  };
  const auto all = [&](Instruction& instruction) {
    for (Operand& operand : instruction.sources) one(operand, RegisterUse::reads);
    for (Operand& operand : instruction.results) one(operand, RegisterUse::writes);
  };
  for (Instruction& instruction : basic_block.steps) {
    all(instruction);
    ++step;
  }
  for (CallSlot& call_slot : basic_block.arguments) one(call_slot.scalar, RegisterUse::reads);
  all(basic_block.last);
  for (CallSlot& call_slot : basic_block.returned) one(call_slot.scalar, RegisterUse::writes);
}

struct LiveRange {
  U32 first = ~U32{0};
  U32 last = 0;
  bool reaches_entry = false;
  std::vector<U32> read_first_in;  // The basic blocks that read it before they write it.
  std::vector<U32> written_in;

  void cover(U32 time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
};

class LiveRanges {
 public:
  LiveRanges(Function& function, std::size_t count)
      : live_ranges_(count),
        before_(function.basic_blocks.size()),
        live_(function.basic_blocks.size()),
        written_(function.basic_blocks.size()) {
    for (U32 index = 0; index < function.basic_blocks.size(); ++index)
      note(function.basic_blocks[index], index);
    for (U32 id = 0; id < count; ++id) spread(live_ranges_[id], id + 1);
  }

  std::vector<LiveRange> take() { return std::move(live_ranges_); }

 private:
  void note(BasicBlock& basic_block, U32 index) {
    const U32 start = starts_.back();
    for (const U32 next : basic_block.next) before_[next].push_back(index);
    for_each_register(basic_block, [&](const Operand& operand, RegisterUse use, U32 step) {
      LiveRange& live_range = live_ranges_[operand.slot];
      live_range.cover(start + step);
      if (!live_range.written_in.empty() && live_range.written_in.back() == index) return;
      (use == RegisterUse::writes ? live_range.written_in : live_range.read_first_in)
          .push_back(index);
    });
    starts_.push_back(start + static_cast<U32>(basic_block.steps.size()) + 1);
  }

  // Walks back from each read to the writes that it may see.
  void spread(LiveRange& live_range, U32 stamp) {
    for (const U32 basic_block : live_range.written_in) written_[basic_block] = stamp;
    for (std::vector<U32> left = std::move(live_range.read_first_in); !left.empty();) {
      const U32 basic_block = left.back();
      left.pop_back();
      if (std::exchange(live_[basic_block], stamp) == stamp) continue;
      live_range.cover(starts_[basic_block]);
      live_range.reaches_entry |= basic_block == 0;
      for (const U32 earlier : before_[basic_block]) {
        live_range.cover(starts_[earlier + 1] - 1);
        if (written_[earlier] != stamp) left.push_back(earlier);
      }
    }
  }

  std::vector<LiveRange> live_ranges_;
  std::vector<std::vector<U32>> before_;
  std::vector<U32> starts_{0};
  std::vector<U32> live_;
  std::vector<U32> written_;
};

// An instruction's results never share a slot with its sources, because some handlers write before
// they have read everything.
std::vector<U32> choose_slots(const std::vector<LiveRange>& live_ranges,
                              const std::vector<bool>& widths, U32& count) {
  std::vector<U32> by_start;
  for (U32 id = 0; id < live_ranges.size(); ++id) {
    if (live_ranges[id].first <= live_ranges[id].last) by_start.push_back(id);
  }
  std::ranges::stable_sort(by_start, {}, [&](U32 id) { return live_ranges[id].first; });

  std::vector<U32> slots(live_ranges.size());
  std::array<std::vector<U32>, 2> spare;  // Free slots. Those of 32 and of 64 bits are kept apart.
  using Ending = std::pair<U32, U32>;
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> endings;
  for (const U32 id : by_start) {
    for (; !endings.empty() && endings.top().first < live_ranges[id].first; endings.pop()) {
      spare.at(widths[endings.top().second] ? 1 : 0).push_back(slots[endings.top().second]);
    }
    std::vector<U32>& fitting = spare.at(widths[id] ? 1 : 0);
    if (fitting.empty()) fitting.push_back(count++);
    slots[id] = fitting.back();
    fitting.pop_back();
    endings.emplace(live_ranges[id].last, id);
  }
  return slots;
}

}  // namespace

void allocate_registers(Function& function, const std::vector<bool>& widths) {
  std::vector<LiveRange> live_ranges = LiveRanges(function, widths.size()).take();
  std::vector<Operand*> passed;
  for (std::vector<CallSlot>* call_slots : {&function.parameters, &function.results}) {
    for (CallSlot& call_slot : *call_slots) {
      if (!call_slot.scalar.is_register()) continue;
      passed.push_back(&call_slot.scalar);
      live_ranges[call_slot.scalar.slot] = {0, ~U32{0}};
    }
  }

  const std::vector<U32> slots = choose_slots(live_ranges, widths, function.register_count);
  for (U32 id = 0; id < live_ranges.size(); ++id) {
    if (live_ranges[id].reaches_entry)
      function.read_first.push_back({nullptr, slots[id], widths[id]});
  }
  for (Operand* operand : passed) operand->slot = slots[operand->slot];
  for (BasicBlock& basic_block : function.basic_blocks) {
    for_each_register(basic_block, [&](Operand& operand, RegisterUse, U32) {
      operand.slot = slots[operand.slot];
    });
  }
}

}  // namespace gpulab::translate
