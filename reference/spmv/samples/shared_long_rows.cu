// Good: a thread sums its own row if that is short, and the warp sums the long ones together.
#include "host.cuh"

__global__ void multiply(CsrMatrix a, const float* x, float* y) {
  const unsigned row = (blockIdx.x * blockDim.x) + threadIdx.x;
  const unsigned lane = threadIdx.x % 32;
  const bool is_long = row < a.rows && a.row_start[row + 1] - a.row_start[row] > 16;
  if (row < a.rows && !is_long) y[row] = part_of_row(a, x, row, 0, 1);
  for (unsigned waiting = __ballot_sync(~0U, is_long); waiting != 0; waiting &= waiting - 1) {
    const unsigned shared = row - lane + __ffs(static_cast<int>(waiting)) - 1;
    float sum = part_of_row(a, x, shared, lane, 32);
    for (unsigned apart = 16; apart > 0; apart /= 2) sum += __shfl_down_sync(~0U, sum, apart);
    if (lane == 0) y[shared] = sum;
  }
}

void launch(const CsrMatrix& a, const float* x, float* y) {
  multiply<<<(a.rows + 127) / 128, 128>>>(a, x, y);
}
