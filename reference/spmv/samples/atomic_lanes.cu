// Bad: a warp for each row, but each of its lanes adds to y with an atomic.
#include "host.cuh"

__global__ void multiply(CsrMatrix a, const float* x, float* y) {
  const unsigned row = (blockIdx.x * 8) + (threadIdx.x / 32);
  if (row < a.rows) atomicAdd(&y[row], part_of_row(a, x, row, threadIdx.x % 32, 32));
}

void launch(const CsrMatrix& a, const float* x, float* y) {
  check(cudaMemset(y, 0, a.rows * sizeof(float)), "zeroing y");
  multiply<<<(a.rows + 7) / 8, 256>>>(a, x, y);
}
