// Heat in a box with CUDA, version 1: a thread for each cell.
//
// Before: one core updated every cell.
// Launch: blocks of 8 by 8 by 8, once for each step. A step reads one box and writes another,
//   because in one box a thread could read a neighbour that this step had already changed.
// Remaining cost: each value is loaded by seven threads, and every call allocates its second box.
#include "cuda_check.cuh"
#include "stencil.hpp"

namespace {

constexpr unsigned side = 8;

__global__ void step_cells(const float* from, float* to, unsigned nx, unsigned ny, unsigned nz,
                           float rate) {
  const unsigned x = (blockIdx.x * side) + threadIdx.x;
  const unsigned y = (blockIdx.y * side) + threadIdx.y;
  const unsigned z = (blockIdx.z * side) + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;
  const unsigned plane = nx * ny;
  const unsigned i = (z * plane) + (y * nx) + x;
  const bool is_face = x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1;
  if (is_face) {
    to[i] = from[i];
    return;
  }
  const float around =
      from[i - 1] + from[i + 1] + from[i - nx] + from[i + nx] + from[i - plane] + from[i + plane];
  to[i] = from[i] + (rate * (around - (6 * from[i])));
}

int run_steps(const float* in, float* out, float* spare, unsigned nx, unsigned ny, unsigned nz,
              float rate, unsigned steps) {
  const dim3 blocks((nx + side - 1) / side, (ny + side - 1) / side, (nz + side - 1) / side);
  const float* from = in;
  for (unsigned left = steps; left > 0; --left) {
    // The two boxes take turns, in such a way that the last step writes `out`.
    float* to = left % 2 == 1 ? out : spare;
    step_cells<<<blocks, dim3(side, side, side)>>>(from, to, nx, ny, nz, rate);
    if (failed(cudaGetLastError(), "launching a step")) return 1;
    from = to;
  }
  return 0;
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int diffuse(const float* in, float* out, std::uint32_t nx, std::uint32_t ny, std::uint32_t nz,
            float rate, std::uint32_t steps) {
  const std::size_t cells = std::size_t{nx} * ny * nz;
  if (cells == 0) return 0;
  if (steps == 0) {
    return failed(cudaMemcpyAsync(out, in, cells * sizeof(float), cudaMemcpyDeviceToDevice),
                  "copying")
               ? 1
               : 0;
  }
  float* spare = nullptr;
  if (failed(cudaMalloc(&spare, cells * sizeof(float)), "allocating")) return 1;
  const int status = run_steps(in, out, spare, nx, ny, nz, rate, steps);
  cudaFree(spare);  // This waits for the kernels.
  return status;
}
