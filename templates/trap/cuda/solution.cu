// The particle trap with CUDA. README.md has the equations, and its milestones match the TODOs
// here.
#include <cuda_runtime.h>

#include <cstdio>

#include "trap.hpp"

// Says what went wrong, so that the caller only has to give up:
//
//   if (failed(cudaMalloc(&now, bytes), "allocating the particles")) return 1;
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

// to = from + dt F(at), with a thread for each particle.
__global__ void advance(const Particle* from, const Particle* at, Particle* to, unsigned n,
                        float dt, TrapParams params) {
  // TODO 1: sum the Coulomb force on at[i], add the Lorentz force with lab::magnetic_field and
  // lab::cross, and write to[i]. The last block may have more threads than there are particles.
  // TODO 5: load the other particles a tile at a time into shared memory, and use rsqrtf.
}

int setup() {
  // TODO 4: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int simulate_trap(const Particle* input, Particle* output, std::uint32_t n, TrapParams params) {
  // TODO 1: copy `input` to the device, launch `advance` for each step, and copy to `output`.
  // TODO 2: for RK2, launch it twice for each step.
  // TODO 3: allow for no particles, and for no steps.
  // TODO 4: check every allocation, copy and launch, and free what you allocate.
  std::fprintf(stderr, "simulate_trap is not written yet\n");
  return 1;
}
