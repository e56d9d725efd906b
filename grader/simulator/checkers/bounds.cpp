// Finds accesses outside a buffer, by as little as one byte, and those that are near no buffer.
//
// A thread's local arrays are checked only against the end of their function's frame, and arrays
// that share one allocation or one struct only against the ends of that.
#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class BoundsChecker : public Observer {
  void on_invalid_access(const InvalidAccess& invalid) override {
    if (invalid.nearest == nullptr) {
      if (!is_host_pointer(invalid)) report_invalid_access(invalid, DefectKind::wild_pointer);
      return;
    }
    // Libraries read past their own tiles when they know that the value will be discarded.
    const Space space = invalid.nearest->about.space;
    const bool is_harmless = invalid.context.place_of(invalid.instruction).own_line == 0 &&
                             invalid.act == Act::read &&
                             (space == Space::shared || space == Space::local);
    if (!invalid.misaligned && !invalid.nearest->released && !is_harmless) {
      report_invalid_access(invalid, DefectKind::out_of_bounds);
    }
  }
};

}  // namespace

std::unique_ptr<Observer> bounds_checker() { return std::make_unique<BoundsChecker>(); }

}  // namespace gpulab::checkers
