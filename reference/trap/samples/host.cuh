// The host's side of every sample here. A sample supplies `find_fields`.
#pragma once

#include <iostream>

#include "device.cuh"
#include "trap.hpp"

__device__ inline float4 source_of(const Particle& particle) {
  return *reinterpret_cast<const float4*>(&particle);
}

__device__ inline void add_field(float4 target, float4 source, float softening,
                                 lab::Vector& field) {
  const float dx = target.x - source.x;
  const float dy = target.y - source.y;
  const float dz = target.z - source.z;
  const float inverse = rsqrtf((softening * softening) + (dx * dx) + (dy * dy) + (dz * dz));
  const float weight = source.w * inverse * inverse * inverse;
  field = {field.x + (weight * dx), field.y + (weight * dy), field.z + (weight * dz)};
}

// Launches what sums the Coulomb field at each particle, less the factor k.
void find_fields(const Particle* at, unsigned n, float softening, lab::Vector* fields);

// to = from + dt F(at)
__global__ void move_on(const Particle* from, const Particle* at, const lab::Vector* fields,
                        Particle* to, unsigned n, float dt, TrapParams params) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= n) return;
  const Particle rates = at[i];
  const lab::Vector turn = lab::cross({rates.vx, rates.vy, rates.vz},
                                      lab::magnetic_field({rates.x, rates.y, rates.z}, params));
  const float kick = dt * rates.charge;
  Particle moved = from[i];
  moved.x += dt * rates.vx;
  moved.y += dt * rates.vy;
  moved.z += dt * rates.vz;
  moved.vx += kick * ((params.coulomb * fields[i].x) + turn.x);
  moved.vy += kick * ((params.coulomb * fields[i].y) + turn.y);
  moved.vz += kick * ((params.coulomb * fields[i].z) + turn.z);
  to[i] = moved;
}

struct {
  DeviceArray<Particle> states;
  DeviceArray<lab::Vector> fields;
} buffers;

int setup() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }

void teardown() { buffers = {}; }

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) try {
  if (n == 0) return 0;
  Particle* now = buffers.states.reserve(2 * std::size_t{n});
  Particle* midpoint = now + n;
  lab::Vector* fields = buffers.fields.reserve(n);
  const auto advance = [&](const Particle* at, Particle* to, float dt) {
    find_fields(at, n, params.softening, fields);
    move_on<<<(n + 255) / 256, 256>>>(now, at, fields, to, n, dt, params);
  };
  copy_array(now, input, n);
  for (unsigned step = 0; step < params.steps; ++step) {
    if (params.method == Method::rk2) advance(now, midpoint, params.dt / 2);
    advance(params.method == Method::rk2 ? midpoint : now, now, params.dt);
  }
  check(cudaGetLastError(), "launching a step");
  copy_array(output, now, n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
