// The particle trap with OpenCL, version 1: a work-item for each particle.
//
// Before: one core summed every pair.
// Change: each work-item sums the pushes on its own particle (kernels.cl). The state stays on the
//   device from the first step to the last.
// Barrier: the end of each launch. A stage writes to another array than the one that it sums over.
// Remaining cost: a load from global memory, a root and three divisions for each pair.
#include <iostream>

#include "device.hpp"
#include "trap.hpp"

namespace {

constexpr std::size_t group_items = 128;

// As in kernels.cl.
struct Constants {
  float coulomb;
  float pole_strength;
  float pole_offset;
  float softening;
};

class Trap {
 public:
  void simulate(const Particle* input, Particle* output, cl_uint n,
                const TrapParams& params) const {
    const std::size_t bytes = n * sizeof(Particle);
    Owned<cl_mem> now = device_.buffer(bytes);
    Owned<cl_mem> other = device_.buffer(bytes);
    check(clEnqueueWriteBuffer(device_.queue(), now.get(), CL_TRUE, 0, bytes, input, 0, nullptr,
                               nullptr),
          "copying the particles in");
    for (cl_uint step = 0; step < params.steps; ++step) {
      if (params.method == Method::euler) {
        advance(now.get(), now.get(), other.get(), n, params.dt, params);
        std::swap(now, other);
      } else {
        advance(now.get(), now.get(), other.get(), n, params.dt / 2, params);
        // In place, since the work-items read one another's particles only from the midpoint's
        // buffer.
        advance(now.get(), other.get(), now.get(), n, params.dt, params);
      }
    }
    // This waits for the kernels, so a fault in one shows here.
    check(clEnqueueReadBuffer(device_.queue(), now.get(), CL_TRUE, 0, bytes, output, 0, nullptr,
                              nullptr),
          "copying the particles back");
  }

 private:
  void advance(cl_mem from, cl_mem at, cl_mem to, cl_uint n, float dt,
               const TrapParams& params) const {
    set_arguments(
        advance_.get(), from, at, to, n, dt,
        Constants{params.coulomb, params.pole_strength, params.pole_offset, params.softening});
    const std::size_t items = (n + group_items - 1) / group_items * group_items;
    check(clEnqueueNDRangeKernel(device_.queue(), advance_.get(), 1, nullptr, &items, &group_items,
                                 0, nullptr, nullptr),
          "launching a stage");
  }

  Device device_;
  Owned<cl_kernel> advance_ = device_.kernel("advance");
};

// The contract's functions take no context, so what lasts between calls has to live here.
std::unique_ptr<Trap> trap;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

int setup() try {
  trap = std::make_unique<Trap>();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { trap.reset(); }

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) try {
  if (n > 0) trap->simulate(input, output, n, params);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
