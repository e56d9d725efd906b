// What the hooks of OpenMP target and of OpenACC share: a result that names a GPU was had on one,
// and the grader can skip a call's offloaded regions, as it does kernels.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <iostream>

#include "driver/call.hpp"
#include "on_device.hpp"
#include "protocol/channel.hpp"
#include "protocol/trace.hpp"

// The function of GCC's runtime that a hook of the same name stands in front of.
// NOLINTNEXTLINE(bugprone-macro-parentheses): decltype needs the bare name.
#define REAL(name) reinterpret_cast<decltype(name)*>(::dlsym(RTLD_NEXT, #name))

namespace gpulab::offload {

#ifdef GPULAB_ON_GPU
constexpr bool built_for_gpu = true;
#else
constexpr bool built_for_gpu = false;
#endif

class Regions {
 public:
  void start() {
    if (built_for_gpu && !regions_run_on_device()) {
      std::cerr << "Offloaded regions fall back to the host, though the GPU was asked for.\n";
      std::exit(1);
    }
    skips_calls_ = protocol::decode<protocol::Plan>(protocol::read_from(protocol::plan_descriptor))
                       .value_or(protocol::Plan{})
                       .skip_kernels;
  }

  // Those of setup() always run: it may use one to find the device.
  void enter(protocol::Phase phase) { skips_ = skips_calls_ && phase == protocol::Phase::call; }

  // A region that the program itself sends to the host is host code like any other.
  template <typename Launch>
  void run(bool for_host, const Launch& launch) {
    if (for_host) {
      launch();
    } else if (!skips_) {
      ++running_;
      launch();
      --running_;
    }
  }

  [[nodiscard]] bool is_one_running() const { return running_ > 0; }

 private:
  bool skips_calls_ = false;
  bool skips_ = false;
  std::atomic<int> running_ = 0;
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the hooks have no context.
inline Regions regions;

}  // namespace gpulab::offload

// NOLINTBEGIN(misc-definitions-in-headers): a program has one file of hooks, which includes this.
void gpulab::driver::start_backend() { offload::regions.start(); }

void gpulab::driver::before_step(const protocol::Request& request,
                                 std::span<const std::byte> /*memory*/) {
  offload::regions.enter(request.phase);
}
// NOLINTEND(misc-definitions-in-headers)
