// Another correct style: short and plain. Most of the known mistakes are patches on it.
#include <cstdio>
#include <cstdlib>

#include "trap.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

constexpr unsigned tile_size = 32;

// to = from + dt F(at)
__global__ void advance(const Particle* from, const Particle* at, Particle* to, unsigned n,
                        float dt, TrapParams params) {
  __shared__ Particle tile[tile_size];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const Particle p = at[min(i, n - 1)];
  lab::Vector a = lab::cross({p.vx, p.vy, p.vz}, lab::magnetic_field({p.x, p.y, p.z}, params));
  for (unsigned first = 0; first < n; first += tile_size) {
    tile[threadIdx.x] = first + threadIdx.x < n ? at[first + threadIdx.x] : Particle{};
    __syncthreads();
    for (const Particle& other : tile) {
      const lab::Vector d{p.x - other.x, p.y - other.y, p.z - other.z};
      const float squared = d.x * d.x + d.y * d.y + d.z * d.z + params.softening * params.softening;
      const float weight = params.coulomb * other.charge / (squared * sqrtf(squared));
      a = {a.x + weight * d.x, a.y + weight * d.y, a.z + weight * d.z};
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
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  return 0;
}

void teardown() {}

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) {
  if (n == 0) return 0;
  Particle* memory = nullptr;
  check(cudaMalloc(&memory, 3 * n * sizeof(Particle)));
  Particle* now = memory;
  Particle* next = memory + n;
  Particle* half_way = memory + 2 * n;
  check(cudaMemcpy(now, input, n * sizeof(Particle), cudaMemcpyHostToDevice));
  const unsigned blocks = (n + tile_size - 1) / tile_size;
  for (unsigned step = 0; step < params.steps; ++step) {
    const bool rk2 = params.method == Method::rk2;
    if (rk2) advance<<<blocks, tile_size>>>(now, now, half_way, n, params.dt / 2, params);
    advance<<<blocks, tile_size>>>(now, rk2 ? half_way : now, next, n, params.dt, params);
    std::swap(now, next);
  }
  check(cudaGetLastError());
  check(cudaMemcpy(output, now, n * sizeof(Particle), cudaMemcpyDeviceToHost));
  cudaFree(memory);
  return 0;
}
