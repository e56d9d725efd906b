// Bad: a whole block and a tree in shared memory for every row, however short.
#include "host.cuh"

constexpr unsigned block_threads = 128;

__global__ void multiply(CsrMatrix a, const float* x, float* y) {
  __shared__ float sums[block_threads];
  const unsigned t = threadIdx.x;
  sums[t] = part_of_row(a, x, blockIdx.x, t, block_threads);
  for (unsigned half = block_threads / 2; half > 0; half /= 2) {
    __syncthreads();  // The level before has been written.
    if (t < half) sums[t] += sums[t + half];
  }
  if (t == 0) y[blockIdx.x] = sums[0];
}

void launch(const CsrMatrix& a, const float* x, float* y) {
  multiply<<<a.rows, block_threads>>>(a, x, y);
}
