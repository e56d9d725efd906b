// Middling: eight lanes for each row suit the short rows, and leave the long ones slow.
#include "host.cuh"

__global__ void multiply(CsrMatrix a, const float* x, float* y) {
  const unsigned row = (blockIdx.x * 32) + (threadIdx.x / 8);
  float sum = row < a.rows ? part_of_row(a, x, row, threadIdx.x % 8, 8) : 0;
  for (unsigned apart = 4; apart > 0; apart /= 2) sum += __shfl_down_sync(~0U, sum, apart, 8);
  if (row < a.rows && threadIdx.x % 8 == 0) y[row] = sum;
}

void launch(const CsrMatrix& a, const float* x, float* y) {
  multiply<<<(a.rows + 31) / 32, 256>>>(a, x, y);
}
