// Another correct style: each pair is worked out once, for both of its particles,
// and in doubles. Every thread keeps sums of its own, since any of them may push any particle.
#include <omp.h>

#include <algorithm>
#include <array>
#include <vector>

#include "trap.hpp"

namespace {

using Particles = std::vector<Particle>;
using Fields = std::vector<std::array<double, 3>>;

std::vector<Fields> fields_by_thread(const Particles& at, double softening) {
  std::vector<Fields> all(omp_get_max_threads(), Fields(at.size()));
#pragma omp parallel for schedule(dynamic, 16)
  for (std::size_t i = 0; i < at.size(); ++i) {
    Fields& fields = all[omp_get_thread_num()];
    for (std::size_t j = 0; j < i; ++j) {
      const std::array<double, 3> away{at[i].x - at[j].x, at[i].y - at[j].y, at[i].z - at[j].z};
      const double squared =
          (away[0] * away[0]) + (away[1] * away[1]) + (away[2] * away[2]) + (softening * softening);
      const double weight = 1 / (squared * std::sqrt(squared));
      for (std::size_t axis = 0; axis < 3; ++axis) {
        fields[i][axis] += at[j].charge * weight * away[axis];
        fields[j][axis] -= at[i].charge * weight * away[axis];
      }
    }
  }
  return all;
}

// to += dt F(at)
void add_rates(Particles& to, const Particles& at, float dt, const TrapParams& params) {
  const std::vector<Fields> parts = fields_by_thread(at, params.softening);
  for (std::size_t i = 0; i < to.size(); ++i) {
    const Particle p = at[i];
    const lab::Vector turn =
        lab::cross({p.vx, p.vy, p.vz}, lab::magnetic_field({p.x, p.y, p.z}, params));
    const auto gain = [&](std::size_t axis, double sum) {
      for (const Fields& fields : parts) sum += params.coulomb * fields[i][axis];
      return static_cast<float>(dt * p.charge * sum);
    };
    to[i].x += dt * p.vx;
    to[i].y += dt * p.vy;
    to[i].z += dt * p.vz;
    to[i].vx += gain(0, turn.x);
    to[i].vy += gain(1, turn.y);
    to[i].vz += gain(2, turn.z);
  }
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) {
  Particles now(input, input + n);
  for (std::uint32_t step = 0; step < params.steps; ++step) {
    Particles at = now;
    if (params.method == Method::rk2) add_rates(at, now, params.dt / 2, params);
    add_rates(now, at, params.dt, params);
  }
  std::ranges::copy(now, output);
  return 0;
}
