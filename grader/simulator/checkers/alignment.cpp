// Finds accesses whose address is not a multiple of their size.
#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class AlignmentChecker : public Observer {
  void on_stray(const Stray& stray) override {
    if (stray.misaligned) report_stray(stray, DefectKind::misaligned);
  }
};

}  // namespace

std::unique_ptr<Observer> alignment_checker() { return std::make_unique<AlignmentChecker>(); }

}  // namespace gpulab::checkers
