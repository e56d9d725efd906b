// Bad: tiles in shared memory, but B's is transposed with no padding, so a warp reads one bank.
#include "host.cuh"

constexpr unsigned side = 32;

__global__ void multiply(Product of) {
  __shared__ float of_a[side][side];
  __shared__ float of_b[side][side];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned i = (blockIdx.y * side) + y;
  const unsigned j = (blockIdx.x * side) + x;
  float sum = 0;
  for (unsigned start = 0; start < of.k; start += side) {
    of_a[y][x] = i < of.m && start + x < of.k ? of.a[(i * of.k) + start + x] : 0;
    of_b[x][y] = j < of.n && start + y < of.k ? of.b[((start + y) * of.n) + j] : 0;
    __syncthreads();  // The tiles are loaded.
    for (unsigned p = 0; p < side; ++p) sum += of_a[y][p] * of_b[x][p];
    __syncthreads();  // They have been used.
  }
  if (i < of.m && j < of.n) of.c[(i * of.n) + j] = sum;
}

void launch(const Product& product) {
  multiply<<<dim3(blocks_for(product.n, side), blocks_for(product.m, side)), dim3(side, side)>>>(
      product);
}
