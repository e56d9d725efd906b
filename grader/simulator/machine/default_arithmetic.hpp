// Device code must not see the host's rounding mode, nor the host see device code's exceptions.
#pragma once

#include <cfenv>

namespace gpulab::machine {

// Gives this thread the default floating-point environment, for as long as it lives.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&host_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&host_); }

 private:
  std::fenv_t host_{};
};

}  // namespace gpulab::machine
