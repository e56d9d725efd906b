// Another correct style: short and plain. Most of the known mistakes are patches on it.
#include <algorithm>
#include <vector>

#include "trap.hpp"

using Particles = std::vector<Particle>;

namespace {

// from + dt F(at)
Particles advance(const Particles& from, const Particles& at, float dt, TrapParams params) {
  Particles to = from;
#pragma omp parallel for
  for (std::size_t i = 0; i < at.size(); ++i) {
    const Particle p = at[i];
    lab::Vector a = lab::cross({p.vx, p.vy, p.vz}, lab::magnetic_field({p.x, p.y, p.z}, params));
    for (const Particle& other : at) {
      const lab::Vector d{p.x - other.x, p.y - other.y, p.z - other.z};
      const float squared =
          (d.x * d.x) + (d.y * d.y) + (d.z * d.z) + (params.softening * params.softening);
      const float weight = params.coulomb * other.charge / (squared * std::sqrt(squared));
      a = {a.x + (weight * d.x), a.y + (weight * d.y), a.z + (weight * d.z)};
    }
    to[i].vx += dt * p.charge * a.x;
    to[i].vy += dt * p.charge * a.y;
    to[i].vz += dt * p.charge * a.z;
    to[i].x += dt * p.vx;
    to[i].y += dt * p.vy;
    to[i].z += dt * p.vz;
  }
  return to;
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) {
  Particles now(input, input + n);
  for (unsigned step = 0; step < params.steps; ++step) {
    const Particles at =
        params.method == Method::euler ? now : advance(now, now, params.dt / 2, params);
    now = advance(now, at, params.dt, params);
  }
  std::ranges::copy(now, output);
  return 0;
}
