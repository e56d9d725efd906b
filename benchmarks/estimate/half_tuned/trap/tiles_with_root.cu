// Tiles of float4, but still a square root and a division.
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
  __shared__ float4 tile[128];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Particle p = at[min(i, n - 1)];
  lab::Vector a = lab::cross({p.vx, p.vy, p.vz}, lab::magnetic_field({p.x, p.y, p.z}, params));
  for (int first = 0; first < n; first += 128) {
    const Particle source = first + threadIdx.x < n ? at[first + threadIdx.x] : Particle{};
    tile[threadIdx.x] = {source.x, source.y, source.z, params.coulomb * source.charge};
    __syncthreads();
    for (const float4 other : tile) {
      const float dx = p.x - other.x, dy = p.y - other.y, dz = p.z - other.z;
      const float squared = dx * dx + dy * dy + dz * dz + params.softening * params.softening;
      const float weight = __fdividef(other.w, squared * sqrtf(squared));
      a = {a.x + weight * dx, a.y + weight * dy, a.z + weight * dz};
    }
    __syncthreads();
  }
  if (i >= n) return;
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
