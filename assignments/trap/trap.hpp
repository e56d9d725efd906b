// The particle trap lab's contract. The grader uses its own copy of this file, so leave it as it
// is.
#pragma once

#include <cmath>
#include <cstdint>

struct Particle {
  float x, y, z, charge, vx, vy, vz, unused;
};

enum class Method : std::uint32_t { euler, rk2 };  // NOLINT(performance-enum-size)

struct TrapParams {
  float coulomb;        // k
  float pole_strength;  // g
  float pole_offset;    // d
  float softening;      // Epsilon, not its square. It is above 0.
  float dt;             // h
  std::uint32_t steps;
  Method method;
};

// Called once, before anything else, and not timed: find the device, build programs.
// Returns 0 on success.
int setup();

// Called once, at the end: release whatever you still hold.
void teardown();

// Moves input[0..n) on by params.steps steps of the equations in README.md, and writes the
// particles, their charges too, to output[0..n). `unused` is not graded.
//
// Both pointers are host memory. n is at most 2^24; it and the number of steps may be 0.
// Returns 0 on success; on failure, print why and return anything else.
int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params);

// These helpers work on the host and in CUDA kernels.
#ifdef __CUDACC__
#define LAB_FUNCTION __host__ __device__ inline
#else
#define LAB_FUNCTION inline
#endif

namespace lab {

struct Vector {
  float x, y, z;
};

LAB_FUNCTION Vector cross(Vector a, Vector b) {
  return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
}

// B at a point: it runs from the pole at z = -d to the one at z = +d.
LAB_FUNCTION Vector magnetic_field(Vector r, const TrapParams& params) {
  const float across = (r.x * r.x) + (r.y * r.y);
  const float above = r.z + params.pole_offset;  // The lower pole.
  const float below = r.z - params.pole_offset;  // The upper one.
  const float lower_squared = across + (above * above);
  const float upper_squared = across + (below * below);
  const float lower = params.pole_strength / (lower_squared * sqrtf(lower_squared));
  const float upper = params.pole_strength / (upper_squared * sqrtf(upper_squared));
  return {r.x * (lower - upper), r.y * (lower - upper), (above * lower) - (below * upper)};
}

}  // namespace lab
