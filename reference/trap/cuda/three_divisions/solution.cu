// A first solution: each coordinate is divided by the cube of the distance.
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "trap.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

// to = from + dt F(at)
__global__ void advance(const Particle* from, const Particle* at, Particle* to, int n, float dt,
                        TrapParams params) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Particle p = at[i];
  lab::Vector a = lab::cross({p.vx, p.vy, p.vz}, lab::magnetic_field({p.x, p.y, p.z}, params));
  for (int j = 0; j < n; ++j) {
    const float dx = p.x - at[j].x;
    const float dy = p.y - at[j].y;
    const float dz = p.z - at[j].z;
    const float squared = dx * dx + dy * dy + dz * dz + params.softening * params.softening;
    const float distance = sqrtf(squared);
    const float cube = distance * distance * distance;
    a.x += params.coulomb * at[j].charge * dx / cube;
    a.y += params.coulomb * at[j].charge * dy / cube;
    a.z += params.coulomb * at[j].charge * dz / cube;
  }
  const Particle f = from[i];
  const float kick = dt * p.charge;
  to[i] = {f.x + dt * p.vx,   f.y + dt * p.vy,   f.z + dt * p.vz,   f.charge,
           f.vx + kick * a.x, f.vy + kick * a.y, f.vz + kick * a.z, 0};
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) {
  if (n == 0) return 0;
  const std::size_t bytes = n * sizeof(Particle);
  Particle* now = nullptr;
  check(cudaMalloc(&now, bytes));
  Particle* next = nullptr;
  check(cudaMalloc(&next, bytes));
  Particle* middle = nullptr;
  check(cudaMalloc(&middle, bytes));
  check(cudaMemcpy(now, input, bytes, cudaMemcpyHostToDevice));
  const unsigned blocks = (n + 127) / 128;
  for (unsigned step = 0; step < params.steps; ++step) {
    const bool rk2 = params.method == Method::rk2;
    if (rk2) advance<<<blocks, 128>>>(now, now, middle, n, params.dt / 2, params);
    advance<<<blocks, 128>>>(now, rk2 ? middle : now, next, n, params.dt, params);
    check(cudaGetLastError());
    std::swap(now, next);
  }
  check(cudaMemcpy(output, now, bytes, cudaMemcpyDeviceToHost));
  cudaFree(now);
  cudaFree(next);
  cudaFree(middle);
  return 0;
}
