// Heat in a box with CUDA. The milestones of README.md match the TODOs here.
// cuda_check.cuh has failed(), which prints the error if a CUDA call has failed.
#include "cuda_check.cuh"
#include "stencil.hpp"

__global__ void step_cells(const float* from, float* to, unsigned nx, unsigned ny, unsigned nz,
                           float rate) {
  // TODO 1: update one cell, or copy it if it is on a face.
  // TODO 4: walk along z, and keep the cells below, here and above in registers.
}

int setup() {
  // TODO 3: check that there is a GPU.
  return 0;
}

void teardown() {
  // Free anything that you keep between calls.
}

int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps) {
  // The arrays are in device memory already, so host code must not read or write them.
  // TODO 1: launch `step_cells` for one step.
  // TODO 2: allow any number of steps, with a second box, and any size.
  // TODO 3: check every allocation, copy and launch, and free what you allocate.
  // TODO 4: keep the second box between calls.
  std::fprintf(stderr, "diffuse is not written yet\n");
  return 1;
}
