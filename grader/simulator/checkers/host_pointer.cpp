// Finds kernels that dereference a pointer to ordinary host memory.
//
// cudart/host_faults.cpp finds the opposite mistake, which happens outside the machine.
#include "simulator/checkers/checkers.hpp"

namespace gpulab::checkers {
namespace {

class HostPointerChecker : public Observer {
  void on_invalid_access(const InvalidAccess& invalid) override {
    if (is_host_pointer(invalid))
      report_invalid_access(invalid, DefectKind::host_pointer_on_device);
  }
};

}  // namespace

std::unique_ptr<Observer> host_pointer_checker() { return std::make_unique<HostPointerChecker>(); }

}  // namespace gpulab::checkers
