// Another correct style: the device only sums the Coulomb fields, with a warp for
// each particle, and the host takes the steps. Memory is managed, and errors are exceptions that
// escape.
#include <algorithm>
#include <memory>
#include <stdexcept>

#include "trap.hpp"

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <typename T>
std::shared_ptr<T[]> managed(unsigned count) {
  T* memory = nullptr;
  check(cudaMallocManaged(&memory, count * sizeof(T)));
  return {memory, [](T* owned) { cudaFree(owned); }};
}

__global__ void sum_fields(const Particle* particles, unsigned n, float softening, float3* fields) {
  const Particle target = particles[blockIdx.x];
  float3 sum{};
  for (unsigned j = threadIdx.x; j < n; j += warpSize) {
    const float3 away{target.x - particles[j].x, target.y - particles[j].y,
                      target.z - particles[j].z};
    const float weight = particles[j].charge * powf(norm4df(away.x, away.y, away.z, softening), -3);
    sum = {sum.x + (weight * away.x), sum.y + (weight * away.y), sum.z + (weight * away.z)};
  }
  for (int stride = warpSize / 2; stride > 0; stride /= 2) {
    sum = {sum.x + __shfl_xor_sync(~0U, sum.x, stride), sum.y + __shfl_xor_sync(~0U, sum.y, stride),
           sum.z + __shfl_xor_sync(~0U, sum.z, stride)};
  }
  if (threadIdx.x == 0) fields[blockIdx.x] = sum;
}

// at = from + dt F(at)
void advance(const Particle* from, Particle* at, float3* fields, unsigned n, float dt,
             const TrapParams& params) {
  sum_fields<<<n, 32>>>(at, n, params.softening, fields);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  for (unsigned i = 0; i < n; ++i) {
    const Particle p = at[i];
    const lab::Vector turn =
        lab::cross({p.vx, p.vy, p.vz}, lab::magnetic_field({p.x, p.y, p.z}, params));
    at[i] = from[i];
    at[i].x += dt * p.vx;
    at[i].y += dt * p.vy;
    at[i].z += dt * p.vz;
    at[i].vx += dt * p.charge * (turn.x + (params.coulomb * fields[i].x));
    at[i].vy += dt * p.charge * (turn.y + (params.coulomb * fields[i].y));
    at[i].vz += dt * p.charge * (turn.z + (params.coulomb * fields[i].z));
  }
}

}  // namespace

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) {
  if (n == 0) return 0;
  const auto at = managed<Particle>(n);
  const auto fields = managed<float3>(n);
  std::copy_n(input, n, output);
  std::copy_n(input, n, at.get());
  for (unsigned step = 0; step < params.steps; ++step) {
    if (params.method == Method::rk2) {
      advance(output, at.get(), fields.get(), n, params.dt / 2, params);
    }
    advance(output, at.get(), fields.get(), n, params.dt, params);
    std::copy_n(at.get(), n, output);
  }
  return 0;
}
