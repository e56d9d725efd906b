// Bad: the running sum is kept in C, and so is stored for every term.
#include "host.cuh"

__global__ void multiply(Product of) {
  const unsigned i = (blockIdx.y * blockDim.y) + threadIdx.y;
  const unsigned j = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i >= of.m || j >= of.n) return;
  float& sum = of.c[(i * of.n) + j];
  sum = 0;
  for (unsigned p = 0; p < of.k; ++p) sum += of.a[(i * of.k) + p] * of.b[(p * of.n) + j];
}

void launch(const Product& product) {
  multiply<<<dim3(blocks_for(product.n, 32), blocks_for(product.m, 8)), dim3(32, 8)>>>(product);
}
