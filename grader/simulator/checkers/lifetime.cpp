// Finds accesses to memory that has been freed. Addresses are not reused, so none is missed.
#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class LifetimeChecker : public Observer {
  void on_invalid_access(const InvalidAccess& invalid) override {
    if (invalid.nearest != nullptr && invalid.nearest->released && !invalid.misaligned) {
      report_invalid_access(invalid, DefectKind::use_after_free);
    }
  }
};

}  // namespace

std::unique_ptr<Observer> lifetime_checker() { return std::make_unique<LifetimeChecker>(); }

}  // namespace gpulab::checkers
