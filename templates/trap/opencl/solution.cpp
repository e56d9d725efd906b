// The particle trap with OpenCL. README.md has the equations, and its milestones match the TODOs
// here and in kernels.cl. device.hpp has the set-up, and check(), which throws if a call has
// failed.
#include <iostream>

#include "device.hpp"
#include "trap.hpp"

// As in kernels.cl.
struct Constants {
  float coulomb;
  float pole_strength;
  float pole_offset;
  float softening;
};

class Trap {
 public:
  void simulate(const Particle* input, Particle* output, cl_uint n, const TrapParams& params) {
    // TODO 1: write `input` to a device_.buffer(bytes); for each step, set_arguments() and enqueue
    //   advance_; then read the result into `output`.
    // TODO 2: for RK2, enqueue it twice for each step.
    // TODO 3: allow for no steps, and for no particles. A buffer cannot have 0 bytes.
    // TODO 4: check() every copy and launch.
    throw std::runtime_error("simulate_trap is not written yet");
  }

 private:
  Device device_;
  Owned<cl_kernel> advance_ = device_.kernel("advance");
};

std::unique_ptr<Trap> trap;

int setup() try {
  trap = std::make_unique<Trap>();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

void teardown() { trap.reset(); }

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) try {
  trap->simulate(input, output, n, params);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
