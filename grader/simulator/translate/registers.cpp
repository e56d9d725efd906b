// Linear-scan allocation. Lanes may be at different places, but a step writes only its own lanes,
// so what holds for one thread holds for a warp.
#include <algorithm>
#include <queue>
#include <utility>

#include "simulator/translate/flow.hpp"

namespace gpulab::translate {
namespace {

using machine::Function;
using machine::Instruction;
using machine::Operand;
using machine::Parcel;
using machine::Run;
using machine::U32;

enum class Touch : bool { reads, writes };

// Calls visit(operand, touch, step) for every register of a run, in the order of execution.
template <typename Visit>
void for_each_register(Run& run, const Visit& visit) {
  U32 step = 0;
  const auto one = [&](Operand& operand, Touch touch) {
    if (operand.is_register()) visit(operand, touch, step);
  };
  const auto all = [&](Instruction& instruction) {
    for (Operand& operand : instruction.sources) one(operand, Touch::reads);
    for (Operand& operand : instruction.results) one(operand, Touch::writes);
  };
  for (Instruction& instruction : run.steps) {
    all(instruction);
    ++step;
  }
  for (Parcel& parcel : run.arguments) one(parcel.scalar, Touch::reads);
  all(run.last);
  for (Parcel& parcel : run.returned) one(parcel.scalar, Touch::writes);
}

struct Life {
  U32 first = ~U32{0};
  U32 last = 0;
  bool reaches_entry = false;
  std::vector<U32> read_first_in;  // Runs.
  std::vector<U32> written_in;

  void cover(U32 time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
};

class Lives {
 public:
  Lives(Function& function, std::size_t count)
      : lives_(count),
        before_(function.runs.size()),
        live_(function.runs.size()),
        written_(function.runs.size()) {
    for (U32 index = 0; index < function.runs.size(); ++index) note(function.runs[index], index);
    for (U32 id = 0; id < count; ++id) spread(lives_[id], id + 1);
  }

  std::vector<Life> take() { return std::move(lives_); }

 private:
  void note(Run& run, U32 index) {
    const U32 start = starts_.back();
    for (const U32 next : run.next) before_[next].push_back(index);
    for_each_register(run, [&](const Operand& operand, Touch touch, U32 step) {
      Life& life = lives_[operand.slot];
      life.cover(start + step);
      if (!life.written_in.empty() && life.written_in.back() == index) return;
      (touch == Touch::writes ? life.written_in : life.read_first_in).push_back(index);
    });
    starts_.push_back(start + static_cast<U32>(run.steps.size()) + 1);
  }

  // Walks back from each read to the writes that it may see.
  void spread(Life& life, U32 stamp) {
    for (const U32 run : life.written_in) written_[run] = stamp;
    for (std::vector<U32> left = std::move(life.read_first_in); !left.empty();) {
      const U32 run = left.back();
      left.pop_back();
      if (std::exchange(live_[run], stamp) == stamp) continue;
      life.cover(starts_[run]);
      life.reaches_entry |= run == 0;
      for (const U32 earlier : before_[run]) {
        life.cover(starts_[earlier + 1] - 1);
        if (written_[earlier] != stamp) left.push_back(earlier);
      }
    }
  }

  std::vector<Life> lives_;
  std::vector<std::vector<U32>> before_;
  std::vector<U32> starts_{0};
  std::vector<U32> live_;
  std::vector<U32> written_;
};

// A step's results never share with its other registers, since some write before they have read
// all.
std::vector<U32> choose_slots(const std::vector<Life>& lives, const std::vector<bool>& widths,
                              U32& count) {
  std::vector<U32> by_start;
  for (U32 id = 0; id < lives.size(); ++id) {
    if (lives[id].first <= lives[id].last) by_start.push_back(id);
  }
  std::ranges::stable_sort(by_start, {}, [&](U32 id) { return lives[id].first; });

  std::vector<U32> slots(lives.size());
  std::array<std::vector<U32>, 2> spare;  // Narrow and wide lanes overlap differently.
  using Ending = std::pair<U32, U32>;
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> endings;
  for (const U32 id : by_start) {
    for (; !endings.empty() && endings.top().first < lives[id].first; endings.pop()) {
      spare.at(widths[endings.top().second] ? 1 : 0).push_back(slots[endings.top().second]);
    }
    std::vector<U32>& fitting = spare.at(widths[id] ? 1 : 0);
    if (fitting.empty()) fitting.push_back(count++);
    slots[id] = fitting.back();
    fitting.pop_back();
    endings.emplace(lives[id].last, id);
  }
  return slots;
}

}  // namespace

void allocate_registers(Function& function, const std::vector<bool>& widths) {
  std::vector<Life> lives = Lives(function, widths.size()).take();
  std::vector<Operand*> passed;
  for (std::vector<Parcel>* parcels : {&function.parameters, &function.results}) {
    for (Parcel& parcel : *parcels) {
      if (!parcel.scalar.is_register()) continue;
      passed.push_back(&parcel.scalar);
      lives[parcel.scalar.slot] = {0, ~U32{0}};
    }
  }

  const std::vector<U32> slots = choose_slots(lives, widths, function.register_count);
  for (U32 id = 0; id < lives.size(); ++id) {
    if (lives[id].reaches_entry) function.read_first.push_back({nullptr, slots[id], widths[id]});
  }
  for (Operand* operand : passed) operand->slot = slots[operand->slot];
  for (Run& run : function.runs) {
    for_each_register(run,
                      [&](Operand& operand, Touch, U32) { operand.slot = slots[operand.slot]; });
  }
}

}  // namespace gpulab::translate
