// The transpose with CUDA, version 3: larger tiles, with all their loads under way at once.
//
// Before: a thread waited for each load before it issued the next.
// Changes: the loops have a fixed length, so they are unrolled, and a thread issues all its loads
//   first. A tile of 64 by 64 gives memory longer runs. Neighbouring blocks write the same rows of
//   the output, because scattered writes cost more than scattered reads.
// Launch: a block of 64 by 8 for each tile.
// Barrier: a thread writes out elements that other threads have read in.
// Remaining cost: reading and writing each element once, as a copy does.
#include "cuda_check.cuh"
#include "transpose.hpp"

namespace {

constexpr unsigned side = 64;
constexpr unsigned block_rows = 8;
constexpr unsigned each = side / block_rows;

__global__ void move_tiles(const float* in, float* out, unsigned rows, unsigned columns) {
  __shared__ float tile[side][side + 1];
  const unsigned top = blockIdx.x * side;
  const unsigned left = blockIdx.y * side;
  const unsigned x = threadIdx.x;
  float held[each];
#pragma unroll
  for (unsigned k = 0; k < each; ++k) {
    const unsigned y = threadIdx.y + (k * block_rows);
    held[k] = top + y < rows && left + x < columns ? in[((top + y) * columns) + left + x] : 0;
  }
#pragma unroll
  for (unsigned k = 0; k < each; ++k) tile[threadIdx.y + (k * block_rows)][x] = held[k];
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < each; ++k) {
    const unsigned y = threadIdx.y + (k * block_rows);
    if (left + y < columns && top + x < rows) out[((left + y) * rows) + top + x] = tile[x][y];
  }
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  if (rows == 0 || columns == 0) return 0;
  const dim3 blocks((rows + side - 1) / side, (columns + side - 1) / side);
  move_tiles<<<blocks, dim3(side, block_rows)>>>(in, out, rows, columns);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
