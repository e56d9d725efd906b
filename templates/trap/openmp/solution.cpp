// The particle trap with OpenMP. README.md has the equations, and its milestones match the TODOs
// here.
#include <cstdio>
#include <vector>

#include "trap.hpp"

using Particles = std::vector<Particle>;

// from + dt F(at)
Particles advance(const Particles& from, const Particles& at, float dt, const TrapParams& params) {
  Particles to(from.size());
  // TODO 1: in a parallel loop, sum the Coulomb force on at[i], add the Lorentz force with
  // lab::magnetic_field and lab::cross, and write to[i].
  // TODO 5: copy the sources to an array for each coordinate, and make the sum a SIMD reduction.
  return to;
}

int setup() { return 0; }

void teardown() {
  // Free anything that you keep between calls.
}

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) {
  // TODO 1: call `advance` for each step, and leave the result in `output`.
  // TODO 2: for RK2, call it twice for each step.
  // TODO 3: allow for no particles, and for no steps.
  // TODO 4: handle an allocation that fails, and free what you allocate.
  std::fprintf(stderr, "simulate_trap is not written yet\n");
  return 1;
}
