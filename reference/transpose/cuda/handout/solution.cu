// The transpose with CUDA, version 2: a tile is turned in shared memory.
//
// Before: the writes were uncoalesced.
// Change: a block reads a tile by rows, and writes it by rows too. Only shared memory is read by
//   columns. The tile has a spare column, so the 32 elements of a column lie in 32 different banks.
// Launch: a block of 32 by 8 for each tile of 32 by 32. A thread moves 4 elements.
// Barrier: a thread writes out elements that other threads have read in.
// Remaining cost: each row of a tile is only 128 bytes of memory.
#include "cuda_check.cuh"
#include "transpose.hpp"

namespace {

constexpr unsigned side = 32;
constexpr unsigned block_rows = 8;

__global__ void move_tiles(const float* in, float* out, unsigned rows, unsigned columns) {
  __shared__ float tile[side][side + 1];
  const unsigned top = blockIdx.y * side;
  const unsigned left = blockIdx.x * side;
  const unsigned x = threadIdx.x;
  for (unsigned y = threadIdx.y; y < side; y += block_rows) {
    if (top + y < rows && left + x < columns) tile[y][x] = in[((top + y) * columns) + left + x];
  }
  __syncthreads();
  for (unsigned y = threadIdx.y; y < side; y += block_rows) {
    if (left + y < columns && top + x < rows) out[((left + y) * rows) + top + x] = tile[x][y];
  }
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  if (rows == 0 || columns == 0) return 0;
  const dim3 blocks((columns + side - 1) / side, (rows + side - 1) / side);
  move_tiles<<<blocks, dim3(side, block_rows)>>>(in, out, rows, columns);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
