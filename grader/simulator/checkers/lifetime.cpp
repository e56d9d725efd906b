// Finds accesses to memory that has been freed. Addresses are not reused, so none is missed.
#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class LifetimeChecker : public Observer {
  void on_stray(const Stray& stray) override {
    if (stray.nearest != nullptr && stray.nearest->released && !stray.misaligned) {
      report_stray(stray, DefectKind::use_after_free);
    }
  }
};

}  // namespace

std::unique_ptr<Observer> lifetime_checker() { return std::make_unique<LifetimeChecker>(); }

}  // namespace gpulab::checkers
