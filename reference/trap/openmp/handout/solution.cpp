// The particle trap with OpenMP, version 2: many sources at once.
//
// Before: one pair at a time, since a sum of floats may not be reordered unasked, and since one
//   coordinate of neighbouring particles lies 32 bytes apart.
// Changes: the sources are copied to an array for each coordinate, so that a vector of them is one
//   load. And the reduction clause lets each lane keep a sum of its own.
// Barrier: the end of the parallel loop, because the next stage reads what other threads wrote.
// Remaining cost: the square root and the division, which share one unit.
#include <algorithm>
#include <vector>

#include "trap.hpp"

namespace {

using Particles = std::vector<Particle>;

struct Sources {
  explicit Sources(const Particles& particles) : x(particles.size()), y(x), z(x), charge(x) {
    for (std::size_t i = 0; i < particles.size(); ++i) {
      x[i] = particles[i].x;
      y[i] = particles[i].y;
      z[i] = particles[i].z;
      charge[i] = particles[i].charge;
    }
  }

  std::vector<float> x, y, z, charge;
};

lab::Vector field_on(Particle target, const Sources& sources, float softening) {
  const float* x = sources.x.data();
  const float* y = sources.y.data();
  const float* z = sources.z.data();
  const float* charge = sources.charge.data();
  const std::size_t n = sources.x.size();
  float field_x = 0;
  float field_y = 0;
  float field_z = 0;
#pragma omp simd reduction(+ : field_x, field_y, field_z)
  for (std::size_t j = 0; j < n; ++j) {
    const float dx = target.x - x[j];
    const float dy = target.y - y[j];
    const float dz = target.z - z[j];
    const float squared = (softening * softening) + (dx * dx) + (dy * dy) + (dz * dz);
    const float weight = charge[j] / (squared * std::sqrt(squared));
    field_x += weight * dx;
    field_y += weight * dy;
    field_z += weight * dz;
  }
  return {field_x, field_y, field_z};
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
  const Sources sources(at);
  Particles to(from.size());
#pragma omp parallel for schedule(dynamic, 64)
  for (std::size_t i = 0; i < to.size(); ++i) {
    to[i] = moved(from[i], at[i], field_on(at[i], sources, params.softening), dt, params);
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
