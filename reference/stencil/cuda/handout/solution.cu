// Heat in a box with CUDA, version 2: each thread walks along z, with three cells in registers.
//
// Before: a thread loaded seven values for one cell, and every call allocated.
// Changes: the cell above becomes the next cell, and then the one below, so a thread loads it once
//   and uses it three times. A warp lies along one row, so the four other neighbours are nearly
//   always in the cache. And the second box is kept between calls.
// Launch: blocks of 32 by 8, each of which walks through 16 planes.
// Remaining cost: a thread has only one new load from memory under way at a time.
#include "cuda_check.cuh"
#include "stencil.hpp"

namespace {

constexpr unsigned block_width = 32;
constexpr unsigned block_height = 8;
constexpr unsigned depth = 16;  // How many planes a thread walks through.

__global__ void step_columns(const float* from, float* to, unsigned nx, unsigned ny, unsigned nz,
                             float rate) {
  const unsigned x = (blockIdx.x * block_width) + threadIdx.x;
  const unsigned y = (blockIdx.y * block_height) + threadIdx.y;
  if (x >= nx || y >= ny) return;
  const bool is_side = x == 0 || y == 0 || x == nx - 1 || y == ny - 1;
  const unsigned plane = nx * ny;
  const unsigned first = blockIdx.z * depth;
  unsigned i = (first * plane) + (y * nx) + x;
  float below = first > 0 ? from[i - plane] : 0;
  float self = from[i];
  for (unsigned z = first; z < min(first + depth, nz); ++z, i += plane) {
    const float above = z + 1 < nz ? from[i + plane] : 0;
    if (is_side || z == 0 || z == nz - 1) {
      to[i] = self;
    } else {
      const float around = from[i - 1] + from[i + 1] + from[i - nx] + from[i + nx] + below + above;
      to[i] = self + (rate * (around - (6 * self)));
    }
    below = self;
    self = above;
  }
}

// The contract's functions take no context, so what lasts between calls has to live here.
float* spare = nullptr;
std::size_t capacity = 0;

bool reserve(std::size_t count) {
  if (count <= capacity) return true;
  cudaFree(spare);
  capacity = 0;
  if (failed(cudaMalloc(&spare, count * sizeof *spare), "allocating")) return false;
  capacity = count;
  return true;
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() { cudaFree(spare); }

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
  if (steps > 1 && !reserve(cells)) return 1;
  const dim3 blocks((nx + block_width - 1) / block_width, (ny + block_height - 1) / block_height,
                    (nz + depth - 1) / depth);
  const float* from = in;
  for (unsigned left = steps; left > 0; --left) {
    // The two boxes take turns, in such a way that the last step writes `out`.
    float* to = left % 2 == 1 ? out : spare;
    step_columns<<<blocks, dim3(block_width, block_height)>>>(from, to, nx, ny, nz, rate);
    if (failed(cudaGetLastError(), "launching a step")) return 1;
    from = to;
  }
  return 0;
}
