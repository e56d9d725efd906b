// Heat in a box with CUDA, version 3: four cells in each load, and a whole column loaded at once.
//
// Before: too few bytes were on their way from memory to keep it busy.
// Changes: a thread owns 4 neighbouring cells of a row, which one instruction loads. And it loads
//   its short column of those into registers before it works on any.
// Launch: blocks of 32 by 8. If nx is not a multiple of 4, rows are not aligned for wide loads, so
//   a thread owns 1 cell of a row.
// Remaining cost: each step reads and writes the box once.
#include "cuda_check.cuh"
#include "stencil.hpp"

namespace {

constexpr unsigned block_width = 32;
constexpr unsigned block_height = 8;
constexpr unsigned depth = 4;  // How many planes a thread walks through.

template <unsigned Width>
struct alignas(Width * sizeof(float)) Cells {
  float at[Width];
};

template <unsigned Width>
__global__ void __launch_bounds__(block_width* block_height)
    step_columns(const float* __restrict__ from, float* __restrict__ to, unsigned nx, unsigned ny,
                 unsigned nz, float rate) {
  const unsigned x = Width * ((blockIdx.x * block_width) + threadIdx.x);
  const unsigned y = (blockIdx.y * block_height) + threadIdx.y;
  if (x >= nx || y >= ny) return;
  const unsigned plane = nx * ny;
  const unsigned first = blockIdx.z * depth;
  const auto load = [&](unsigned i) { return *reinterpret_cast<const Cells<Width>*>(from + i); };

  // Past a face, the nearest cell stands in. A face's cell does not use its neighbours anyway.
  Cells<Width> column[depth + 2];
#pragma unroll
  for (unsigned k = 0; k < depth + 2; ++k) {
    const unsigned z = min(max(first + k, 1U) - 1, nz - 1);
    column[k] = load((z * plane) + (y * nx) + x);
  }
#pragma unroll
  for (unsigned k = 0; k < depth; ++k) {
    const unsigned z = first + k;
    if (z >= nz) return;
    const unsigned i = (z * plane) + (y * nx) + x;
    const Cells<Width> self = column[k + 1];
    const Cells<Width> front = load(y > 0 ? i - nx : i);
    const Cells<Width> back = load(y + 1 < ny ? i + nx : i);
    const float left = from[x > 0 ? i - 1 : i];
    const float right = from[x + Width < nx ? i + Width : i];
    const bool is_face_row = y == 0 || z == 0 || y == ny - 1 || z == nz - 1;
    Cells<Width> next;
#pragma unroll
    for (unsigned j = 0; j < Width; ++j) {
      const float around = (j > 0 ? self.at[(j + Width - 1) % Width] : left) +
                           (j + 1 < Width ? self.at[(j + 1) % Width] : right) + front.at[j] +
                           back.at[j] + column[k].at[j] + column[k + 2].at[j];
      const bool is_face = is_face_row || x + j == 0 || x + j == nx - 1;
      next.at[j] = is_face ? self.at[j] : self.at[j] + (rate * (around - (6 * self.at[j])));
    }
    *reinterpret_cast<Cells<Width>*>(to + i) = next;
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
  const unsigned width = nx % 4 == 0 ? 4 : 1;
  const auto kernel = width == 4 ? step_columns<4> : step_columns<1>;
  const dim3 blocks(((nx / width) + block_width - 1) / block_width,
                    (ny + block_height - 1) / block_height, (nz + depth - 1) / depth);
  const float* from = in;
  for (unsigned left = steps; left > 0; --left) {
    // The two boxes take turns, in such a way that the last step writes `out`.
    float* to = left % 2 == 1 ? out : spare;
    kernel<<<blocks, dim3(block_width, block_height)>>>(from, to, nx, ny, nz, rate);
    if (failed(cudaGetLastError(), "launching a step")) return 1;
    from = to;
  }
  return 0;
}
