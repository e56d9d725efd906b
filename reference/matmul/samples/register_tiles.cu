// Good: no shared memory, but a thread sums 8 by 4 elements of C in its registers.
#include "host.cuh"

constexpr unsigned rows = 8;
constexpr unsigned columns = 4;

__global__ void multiply(Product of) {
  const unsigned top = ((blockIdx.y * blockDim.y) + threadIdx.y) * rows;
  const unsigned left = (blockIdx.x * 32 * columns) + threadIdx.x;
  float sums[rows][columns] = {};
  for (unsigned p = 0; p < of.k; ++p) {
    float of_b[columns];
    for (unsigned j = 0; j < columns; ++j)
      of_b[j] = of.b[(p * of.n) + min(left + (32 * j), of.n - 1)];
#pragma unroll
    for (unsigned i = 0; i < rows; ++i) {
      const float of_a = of.a[(min(top + i, of.m - 1) * of.k) + p];
      for (unsigned j = 0; j < columns; ++j) sums[i][j] += of_a * of_b[j];
    }
  }
#pragma unroll
  for (unsigned i = 0; i < rows; ++i) {
    for (unsigned j = 0; j < columns; ++j) {
      const unsigned column = left + (32 * j);
      if (top + i < of.m && column < of.n) of.c[((top + i) * of.n) + column] = sums[i][j];
    }
  }
}

void launch(const Product& product) {
  multiply<<<dim3(blocks_for(product.n, 32 * columns), blocks_for(product.m, 4 * rows)),
             dim3(32, 4)>>>(product);
}
