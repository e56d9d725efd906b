// The transpose with CUDA, version 1: a thread for each element.
//
// Before: one core moved every element.
// Launch: blocks of 32 by 8. threadIdx.x runs along a row of the input, so the reads are coalesced.
// Remaining cost: a warp's 32 writes go to 32 different rows of the output.
#include "cuda_check.cuh"
#include "transpose.hpp"

namespace {

constexpr unsigned block_columns = 32;
constexpr unsigned block_rows = 8;

__global__ void move_elements(const float* in, float* out, unsigned rows, unsigned columns) {
  const unsigned row = (blockIdx.y * block_rows) + threadIdx.y;
  const unsigned column = (blockIdx.x * block_columns) + threadIdx.x;
  if (row < rows && column < columns) out[(column * rows) + row] = in[(row * columns) + column];
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int transpose(const float* in, float* out, std::uint32_t rows, std::uint32_t columns) {
  if (rows == 0 || columns == 0) return 0;
  const dim3 blocks((columns + block_columns - 1) / block_columns,
                    (rows + block_rows - 1) / block_rows);
  move_elements<<<blocks, dim3(block_columns, block_rows)>>>(in, out, rows, columns);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
