// Tests put their own CHECK in front of this file, to try each style of handling errors.
// NOLINTBEGIN: written as students write.
#include <cstdio>

#include "double.hpp"

#ifndef CHECK
#define CHECK(ok) \
  if (!(ok)) goto fail
#endif

template <int Factor>
__global__ void multiply(float* values, std::size_t n) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= Factor;
}

int setup() { return 0; }

void teardown() {}

int double_all(const float* input, float* output, std::size_t n) {
  if (n == 0) return 0;
  float* values = nullptr;
  CHECK(cudaMalloc(&values, 4 * n) == 0);
  CHECK(cudaMemcpy(values, input, 4 * n, cudaMemcpyHostToDevice) == 0);
  CHECK((multiply<2><<<(n + 255) / 256, 256>>>(values, n), cudaGetLastError() == 0));
  CHECK(cudaMemcpy(output, values, 4 * n, cudaMemcpyDeviceToHost) == 0);
  cudaFree(values);
  return 0;
fail:
  std::fputs("a call failed\n", stderr);
  return 1;
}
// NOLINTEND
