// The particle trap with OpenMP, version 1: share the particles out.
//
// Before: one core summed every pair.
// Change: a stage only reads the old state, and each particle's new one has a place of its own, so
//   the threads need no lock.
// Barrier: the end of the parallel loop, because the next stage reads what other threads wrote.
// Remaining cost: one pair at a time.
#include <algorithm>
#include <vector>

#include "trap.hpp"

namespace {

using Particles = std::vector<Particle>;

lab::Vector field_on(const Particle& target, const Particles& sources, float softening) {
  lab::Vector field{};
  for (const Particle& source : sources) {
    const lab::Vector away{target.x - source.x, target.y - source.y, target.z - source.z};
    const float squared =
        (away.x * away.x) + (away.y * away.y) + (away.z * away.z) + (softening * softening);
    const float weight = source.charge / (squared * std::sqrt(squared));
    field = {field.x + (weight * away.x), field.y + (weight * away.y), field.z + (weight * away.z)};
  }
  return field;
}

// `from`, moved on for the time dt at the rates of `at`, on which the others exert `field`.
Particle moved(const Particle& from, const Particle& at, lab::Vector field, float dt,
               const TrapParams& params) {
  const lab::Vector turn =
      lab::cross({at.vx, at.vy, at.vz}, lab::magnetic_field({at.x, at.y, at.z}, params));
  const float kick = dt * at.charge;
  return {from.x + (dt * at.vx),
          from.y + (dt * at.vy),
          from.z + (dt * at.vz),
          from.charge,
          from.vx + (kick * ((params.coulomb * field.x) + turn.x)),
          from.vy + (kick * ((params.coulomb * field.y) + turn.y)),
          from.vz + (kick * ((params.coulomb * field.z) + turn.z)),
          0};
}

// from + dt F(at)
Particles advance(const Particles& from, const Particles& at, float dt, const TrapParams& params) {
  Particles to(from.size());
#pragma omp parallel for
  for (std::size_t i = 0; i < to.size(); ++i) {
    to[i] = moved(from[i], at[i], field_on(at[i], at, params.softening), dt, params);
  }
  return to;
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) {
  // If there is no memory, std::bad_alloc escapes and says so.
  Particles now(input, input + n);
  for (std::uint32_t step = 0; step < params.steps; ++step) {
    const Particles at =
        params.method == Method::euler ? now : advance(now, now, params.dt / 2, params);
    now = advance(now, at, params.dt, params);
  }
  std::ranges::copy(now, output);
  return 0;
}
