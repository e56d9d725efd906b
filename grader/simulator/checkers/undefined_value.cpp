// Finds undefined values that feed arithmetic, a branch or an address in the student's own code.
//
// A value that was shuffled from a lane that had exited is reported only when it reaches memory.
#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class UndefinedValueChecker : public Observer {
  [[nodiscard]] std::unique_ptr<Observer> for_worker(Machine& /*worker*/) const override {
    return std::make_unique<UndefinedValueChecker>();
  }

  void on_launch(const Launch& /*launch*/) override { shuffle_line_ = 0; }

  void on_shuffle_from_exited(const Context& context, const Instruction& instruction,
                              unsigned lane) override {
    const U32 line = context.place_of(instruction).own_line;
    if (std::exchange(shuffle_line_, line) != line)
      shuffler_ = context.machine.actor(context, instruction, lane);
  }
  void on_undefined_use(const Context& context, const Instruction& instruction, DefectKind use,
                        unsigned lane, Origin origin) override {
    Machine& machine = context.machine;
    const Place place = context.place_of(instruction);
    if (origin == origin_exited_lane) {
      if (use != DefectKind::undefined_branch && place.is_own() &&
          machine.is_first_report(DefectKind::undefined_shuffle, shuffle_line_)) {
        machine.report({.kind = DefectKind::undefined_shuffle,
                        .actor = shuffler_,
                        .other = machine.actor(context, instruction, lane)});
      }
      return;
    }
    if (!place.is_own() ||
        !machine.is_first_report(DefectKind::undefined_arithmetic, place.own_line)) {
      return;
    }
    machine.report({.kind = use,
                    .actor = machine.actor(context, instruction, lane),
                    .buffer = machine.memory().origin(origin)});
  }

  // The latest shuffle from a lane that had exited.
  U32 shuffle_line_ = 0;
  protocol::Actor shuffler_;
};

}  // namespace

std::unique_ptr<Observer> undefined_value_checker() {
  return std::make_unique<UndefinedValueChecker>();
}

}  // namespace gpulab::checkers
