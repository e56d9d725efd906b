#include "execution/gpu_model.hpp"

#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::execution {
namespace {

course::GpuProfile modelled_gpu() { return testing::small_course().backend("cuda").simulated; }

double kernel_seconds(const protocol::KernelProfile& kernel) {
  return estimate_time(modelled_gpu(), {.kernels = {kernel}}).device.kernel_seconds;
}

}  // namespace

TEST_CASE("Allocations cost much only if they are large", "[estimate]") {
  const course::GpuProfile gpu = modelled_gpu();
  protocol::Profile profile{.allocations_by_bits = std::vector<std::uint64_t>(23)};
  profile.allocations_by_bits[16] = 3;
  profile.allocations_by_bits[22] = 2;
  CHECK(
      estimate_time(gpu, profile).seconds ==
      Approx(gpu.call_seconds + (3 * gpu.small_allocation_seconds) + (2 * gpu.allocation_seconds)));
}

TEST_CASE("Waits and host code add to a call, and streams overlap its copies", "[estimate]") {
  const course::GpuProfile gpu = modelled_gpu();
  const protocol::Profile on_host{.waits = 100, .host_nanoseconds = 50'000'000};
  const TimeEstimate estimate = estimate_time(gpu, on_host);
  CHECK(estimate.seconds == Approx(gpu.call_seconds + (100 * gpu.wait_seconds) + 0.05));
  CHECK(rough_parts_of(on_host, estimate) == std::vector{RoughPart::host_code});

  protocol::Profile copies{.bytes_to_device = 1U << 30U, .bytes_to_host = 1U << 30U};
  const TimeEstimate in_turn = estimate_time(gpu, copies);
  CHECK(rough_parts_of(copies, in_turn).empty());
  copies.copying_streams = 4;
  CHECK(estimate_time(gpu, copies).seconds < 0.75 * in_turn.seconds);
}

TEST_CASE("A slow warp holds up a grid of any size", "[estimate]") {
  const protocol::Path slow{.misses = 1'000'000};
  CHECK(kernel_seconds({.launches = 1,
                        .blocks = 800,
                        .threads = 25600,
                        .demand = {.all_warps = slow, .slowest_warp = slow}}) ==
        Approx(1e6 * modelled_gpu().miss_seconds).epsilon(0.001));
}

TEST_CASE("Atomics take turns only where they share an address", "[estimate]") {
  const course::GpuProfile gpu = modelled_gpu();
  protocol::KernelProfile kernel{.launches = 1,
                                 .blocks = 8,
                                 .threads = 256,
                                 .demand = {.atomics = 1'000'000'000, .busiest_atomics = 1}};
  CHECK(kernel_seconds(kernel) == Approx(1e9 / gpu.atomics_per_second).epsilon(0.001));
  kernel.demand.busiest_atomics = kernel.demand.atomics;
  CHECK(kernel_seconds(kernel) == Approx(1e9 / gpu.colliding_atomics_per_second).epsilon(0.001));
}

}  // namespace gpulab::execution
