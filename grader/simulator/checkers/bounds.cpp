// Finds accesses outside a buffer, by as little as one byte, and those that are near no buffer.
//
// A thread's local arrays are checked only against the end of their function's frame, and arrays
// that share one allocation or one struct only against the ends of that.
#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class BoundsChecker : public Observer {
  void on_stray(const Stray& stray) override {
    if (stray.nearest == nullptr) {
      if (!is_host_pointer(stray)) report_stray(stray, DefectKind::wild_pointer);
      return;
    }
    // A library reads on past its own tiles where it knows that the value will be dropped.
    const Space space = stray.nearest->about.space;
    const bool is_harmless = stray.context.place_of(stray.instruction).own_line == 0 &&
                             stray.act == Act::read &&
                             (space == Space::shared || space == Space::local);
    if (!stray.misaligned && !stray.nearest->released && !is_harmless) {
      report_stray(stray, DefectKind::out_of_bounds);
    }
  }
};

}  // namespace

std::unique_ptr<Observer> bounds_checker() { return std::make_unique<BoundsChecker>(); }

}  // namespace gpulab::checkers
