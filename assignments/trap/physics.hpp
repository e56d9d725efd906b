// The equations in double precision, both as they are and as they are often got wrong.
#pragma once

#include <span>
#include <vector>

#include "trap.hpp"

namespace trap {

struct Vec {
  double x = 0;
  double y = 0;
  double z = 0;

  friend Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vec operator*(double s, Vec a) { return {s * a.x, s * a.y, s * a.z}; }
  [[nodiscard]] double squared() const { return (x * x) + (y * y) + (z * z); }
  [[nodiscard]] double length() const { return std::sqrt(squared()); }
};

struct Body {
  Vec r;
  Vec v;
  double q = 0;
};
using Bodies = std::vector<Body>;

Bodies bodies_of(std::span<const Particle> particles);

enum class Scheme : std::uint8_t {
  euler,
  midpoint,
  heun,
  semi_implicit,  // The new velocity moves the particle.
  stale_field,    // Midpoint, with B taken at the start.
  stale_coulomb,  // Midpoint, with the Coulomb force taken at the start.
  from_midpoint,  // The whole step is added to the midpoint.
  in_place,       // Euler, with each particle seeing those before it already moved.
};

struct Model {
  explicit Model(const TrapParams& params)
      : coulomb(params.coulomb),
        pole_strength(params.pole_strength),
        pole_offset(params.pole_offset),
        softening_squared(double{params.softening} * params.softening),
        dt(params.dt),
        steps(params.steps),
        scheme(params.method == Method::euler ? Scheme::euler : Scheme::midpoint) {}

  double coulomb;
  double pole_strength;
  double pole_offset;
  double softening_squared;
  double dt;
  std::uint32_t steps;
  Scheme scheme;

  std::size_t dropped_sources = 0;  // At the end.
  bool own_charge = true;           // In the Coulomb force.
  bool source_charge = true;
  bool lorentz_charge = true;

  [[nodiscard]] Vec field(Vec r) const;
  [[nodiscard]] Vec lorentz(double q, Vec r, Vec v) const;
  [[nodiscard]] Vec repulsion(const Body& on, const Bodies& sources) const;

  [[nodiscard]] Bodies run(Bodies bodies) const;
  // One step of the chosen ones alone. The midpoint's positions need no forces, so each costs O(N).
  [[nodiscard]] Bodies step_some(const Bodies& bodies,
                                 const std::vector<std::size_t>& chosen) const;
  // It would be constant if the steps were exact.
  [[nodiscard]] double energy(const Bodies& bodies) const;
};

// The largest error in position or velocity, over the root mean square of the true change in that.
struct Error {
  double size = 0;  // Infinite for a NaN.
  std::size_t worst = 0;
  bool in_velocity = false;
};
Error error_of(const Bodies& actual, const Bodies& expected, const Bodies& before);

}  // namespace trap
