// Finds accesses whose address is not a multiple of their size.
#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class AlignmentChecker : public Observer {
  void on_invalid_access(const InvalidAccess& invalid) override {
    if (invalid.misaligned) report_invalid_access(invalid, DefectKind::misaligned);
  }
};

}  // namespace

std::unique_ptr<Observer> alignment_checker() { return std::make_unique<AlignmentChecker>(); }

}  // namespace gpulab::checkers
