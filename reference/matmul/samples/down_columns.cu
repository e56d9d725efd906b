// Bad: a warp's threads run down a column of C, so each reads a row of A of its own.
#include "host.cuh"

__global__ void multiply(Product of) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  const unsigned j = (blockIdx.y * blockDim.y) + threadIdx.y;
  if (i >= of.m || j >= of.n) return;
  float sum = 0;
  for (unsigned p = 0; p < of.k; ++p) sum += of.a[(i * of.k) + p] * of.b[(p * of.n) + j];
  of.c[(i * of.n) + j] = sum;
}

void launch(const Product& product) {
  multiply<<<dim3(blocks_for(product.m, 32), blocks_for(product.n, 8)), dim3(32, 8)>>>(product);
}
