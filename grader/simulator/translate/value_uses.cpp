// Follows each use of a value back to the instructions that the value comes from.
//
// The order of the instructions is ignored, so a register has the uses of all the values that it
// ever holds. Local and shared memory count as one more register.
#include <algorithm>
#include <ranges>

#include "simulator/translate/flow.hpp"

namespace gpulab::translate {
namespace {

using namespace machine;  // NOLINT(google-build-using-namespace): this is the machine's front end.

constexpr ValueUses loop_exit{.in_branch = true, .in_loop_exit = true};

class UseFinder {
 public:
  UseFinder(Function& function, std::size_t register_count)
      : function_(&function),
        uses_(register_count),
        points_on_chip_(register_count),
        loops_(function.basic_blocks.size()) {}

  void run() {
    find_loops();
    find_on_chip_pointers();
    for (const CallSlot& result : function_->results) {
      add(result.scalar, {.returned = true});
      if (!result.scalar.exists()) on_chip_.returned = true;
    }
    do {
      has_changed_ = false;
      for (std::size_t index = loops_.size(); index-- > 0;) visit(static_cast<U32>(index));
    } while (has_changed_);
  }

 private:
  // The first and last basic blocks of the innermost loop around a block.
  struct Loop {
    U32 head = 0;
    U32 end = no_slot;

    [[nodiscard]] bool exists() const { return end != no_slot; }
    [[nodiscard]] bool is_left_for(U32 next) const { return next < head || next > end; }
  };

  void find_loops() {
    std::vector<U32> ends(loops_.size(), no_slot);  // By head.
    for (U32 index = 0; index < ends.size(); ++index) {
      for (const U32 next : function_->basic_blocks[index].next) {
        if (next <= index) ends[next] = index;
      }
    }
    for (U32 head = 0; head < ends.size(); ++head) {
      if (ends[head] != no_slot)
        std::fill_n(&loops_[head], ends[head] + 1 - head, Loop{head, ends[head]});
    }
  }

  [[nodiscard]] bool points_on_chip(const Operand& operand) const {
    return operand.is_register() && points_on_chip_[operand.slot];
  }

  void find_on_chip_pointers() {
    for (const BasicBlock& basic_block : function_->basic_blocks) {
      for (const Instruction& step : basic_block.steps) {
        const bool is_derived = step.role == MemoryRole::none &&
                                std::ranges::any_of(step.sources, [&](const Operand& source) {
                                  return points_on_chip(source);
                                });
        if (step.results[0].is_register() &&
            (is_derived || step.role == MemoryRole::on_chip_address)) {
          points_on_chip_[step.results[0].slot] = true;
        }
      }
    }
  }

  void add(ValueUses& known, ValueUses more) {
    has_changed_ |= (known | more) != known;
    known = known | more;
  }
  void add(const Operand& operand, ValueUses more) {
    if (operand.is_register()) add(uses_[operand.slot], more);
  }
  [[nodiscard]] ValueUses uses_of(const Operand& operand) const {
    return operand.is_register() ? uses_[operand.slot] : ValueUses{};
  }

  void visit(Instruction& step, bool is_in_loop) {
    for (const Operand& result : step.results) step.uses = step.uses | uses_of(result);
    const bool has_address =
        step.role != MemoryRole::none && step.role != MemoryRole::on_chip_address;
    const bool is_on_chip =
        has_address && (step.window != Window::generic || points_on_chip(step.sources[0]));
    if (is_on_chip && is_in_loop && step.uses.in_loop_exit) add(on_chip_, loop_exit);
    if (has_address) add(step.sources[0], {.as_data = true});
    const ValueUses stored = ValueUses{.as_data = true} | (is_on_chip ? on_chip_ : ValueUses{});
    for (const Operand& source : step.sources | std::views::drop(has_address ? 1 : 0)) {
      add(source, step.role == MemoryRole::store ? stored : step.uses);
    }
  }

  // As in `done = true`. An unoptimised `a && b` is built like that too.
  static bool sets_loop_condition(const BasicBlock& basic_block) {
    return std::ranges::any_of(basic_block.steps, [](const Instruction& step) {
      return step.carries && step.uses.in_loop_exit &&
             std::ranges::none_of(step.sources, &Operand::is_register);
    });
  }

  void visit_branch(const BasicBlock& basic_block, const Loop& loop) {
    const bool can_leave =
        loop.exists() &&
        (sets_loop_condition(basic_block) || std::ranges::any_of(basic_block.next, [&](U32 next) {
           return loop.is_left_for(next) || sets_loop_condition(function_->basic_blocks[next]);
         }));
    add(basic_block.last.sources[0], {.in_branch = true, .in_loop_exit = can_leave});
  }

  // A call's results are taken to depend on all its arguments.
  void visit_call(BasicBlock& basic_block) {
    ValueUses& uses = basic_block.last.uses;
    for (const CallSlot& result : basic_block.returned) {
      uses = uses | (result.scalar.exists() ? uses_of(result.scalar) : on_chip_);
    }
    for (const CallSlot& argument : basic_block.arguments) {
      add(argument.scalar, uses);
      if (points_on_chip(argument.scalar) && uses.in_loop_exit) add(on_chip_, loop_exit);
    }
  }

  void visit(U32 index) {
    BasicBlock& basic_block = function_->basic_blocks[index];
    const Loop& loop = loops_[index];
    if (basic_block.exit == Exit::branch || basic_block.exit == Exit::table) {
      visit_branch(basic_block, loop);
    } else if (basic_block.exit == Exit::call) {
      visit_call(basic_block);
    } else {
      visit(basic_block.last, loop.exists());
    }
    for (Instruction& step : basic_block.steps | std::views::reverse) visit(step, loop.exists());
  }

  Function* function_;
  std::vector<ValueUses> uses_;  // By register.
  std::vector<bool> points_on_chip_;
  std::vector<Loop> loops_;  // By basic block.
  ValueUses on_chip_;
  bool has_changed_ = false;
};

}  // namespace

void find_value_uses(Function& function, std::size_t register_count) {
  UseFinder(function, register_count).run();
}

}  // namespace gpulab::translate
