#include "execution/gpu_model.hpp"

#include "testing/catch.hpp"
#include "testing/harness.hpp"

namespace gpulab::execution {
namespace {

course::GpuProfile modelled_gpu() { return testing::small_course().backend("cuda").simulated; }

double kernel_seconds(const protocol::KernelProfile& kernel, double growth) {
  return estimate_time(modelled_gpu(), {.kernels = {kernel}}, growth, growth).device.kernel_seconds;
}

}  // namespace

TEST_CASE("Allocations cost much only if they are large on the large problem", "[estimate]") {
  const course::GpuProfile gpu = modelled_gpu();
  protocol::Profile profile{.allocations_by_bits = std::vector<std::uint64_t>(17)};
  profile.allocations_by_bits[16] = 3;
  CHECK(estimate_time(gpu, profile, 1, 1).seconds ==
        Approx(gpu.call_seconds + (3 * gpu.small_allocation_seconds)));
  CHECK(estimate_time(gpu, profile, 64, 64).seconds ==
        Approx(gpu.call_seconds + (3 * gpu.allocation_seconds)));
}

TEST_CASE("A call that works piece by piece has more pieces on a larger problem", "[estimate]") {
  const course::GpuProfile gpu = modelled_gpu();
  CHECK(estimate_time(gpu, {.copies = 2}, 8, 8).seconds ==
        Approx(gpu.call_seconds + (2 * gpu.copy_seconds)));
  CHECK(estimate_time(gpu, {.copies = 100}, 8, 8).seconds ==
        Approx(gpu.call_seconds + (800 * gpu.copy_seconds)));
}

TEST_CASE("A slow warp holds up a grid of any size, and a tiny grid stays tiny", "[estimate]") {
  const protocol::Path slow{.misses = 1'000'000};
  protocol::KernelProfile kernel{.launches = 1,
                                 .blocks = 8,
                                 .threads = 256,
                                 .demand = {.all_warps = slow, .slowest_warp = slow}};
  const double alone = 1e6 * modelled_gpu().miss_seconds;
  CHECK(kernel_seconds(kernel, 100) == Approx(alone).epsilon(0.001));
  kernel.blocks = 1;
  CHECK(kernel_seconds(kernel, 100) == Approx(100 * alone).epsilon(0.001));
}

TEST_CASE("Atomics take turns only where they share an address", "[estimate]") {
  const course::GpuProfile gpu = modelled_gpu();
  protocol::KernelProfile kernel{.launches = 1,
                                 .blocks = 8,
                                 .threads = 256,
                                 .demand = {.atomics = 100'000'000, .busiest_atomics = 1}};
  CHECK(kernel_seconds(kernel, 10) == Approx(1e9 / gpu.atomics_per_second).epsilon(0.001));
  kernel.demand.busiest_atomics = kernel.demand.atomics;
  CHECK(kernel_seconds(kernel, 10) ==
        Approx(1e9 / gpu.colliding_atomics_per_second).epsilon(0.001));
}

}  // namespace gpulab::execution
