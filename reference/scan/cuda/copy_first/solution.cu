// A first solution: it starts from a copy of the values, and waits for each pass.
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "scan.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void pass(const unsigned* from, unsigned* to, int n, int distance) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = i < distance ? from[i] : from[i] + from[i - distance];
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  if (n == 0) return 0;
  const std::size_t bytes = n * sizeof *values;
  unsigned* spare = nullptr;
  check(cudaMalloc(&spare, bytes));
  check(cudaMemcpy(sums, values, bytes, cudaMemcpyDeviceToDevice));
  unsigned* from = sums;
  unsigned* to = spare;
  for (std::size_t distance = 1; distance < n; distance *= 2) {
    pass<<<(n + 255) / 256, 256>>>(from, to, n, distance);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    std::swap(from, to);
  }
  if (from != sums) check(cudaMemcpy(sums, from, bytes, cudaMemcpyDeviceToDevice));
  cudaFree(spare);
  return 0;
}
