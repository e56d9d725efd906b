// Finds undefined values that feed arithmetic, a branch or an address in the student's own code.
#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class UndefinedValueChecker : public Observer {
  void on_undefined_use(const Context& context, const Instruction& instruction, DefectKind use,
                        unsigned lane, Origin origin) override {
    Machine& machine = context.machine;
    const Place place = context.place_of(instruction);
    if (!place.is_own() ||
        !machine.is_first_report(DefectKind::undefined_arithmetic, place.own_line)) {
      return;
    }
    machine.report({.kind = use,
                    .actor = machine.actor(context, instruction, lane),
                    .buffer = machine.memory().origin(origin)});
  }
};

}  // namespace

std::unique_ptr<Observer> undefined_value_checker() {
  return std::make_unique<UndefinedValueChecker>();
}

}  // namespace gpulab::checkers
