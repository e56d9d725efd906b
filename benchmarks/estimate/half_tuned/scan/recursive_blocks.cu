// Each block scans its part by doubling distances, and each level allocates its totals.
#include <cstdio>
#include <cstdlib>

#include "scan.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void scan_blocks(const unsigned* in, unsigned* out, unsigned n, unsigned* totals) {
  __shared__ unsigned part[512];
  const unsigned t = threadIdx.x, i = blockIdx.x * 512 + t;
  part[t] = i < n ? in[i] : 0;
  for (unsigned distance = 1; distance < 512; distance *= 2) {
    __syncthreads();
    const unsigned behind = t >= distance ? part[t - distance] : 0;
    __syncthreads();
    part[t] += behind;
  }
  if (i < n) out[i] = part[t];
  if (t == 511) totals[blockIdx.x] = part[t];
}

__global__ void add_totals(unsigned* out, unsigned n, const unsigned* totals) {
  const unsigned i = blockIdx.x * 512 + threadIdx.x;
  if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  if (n == 0) return 0;
  const unsigned blocks = (n + 511) / 512;
  unsigned* totals = nullptr;
  check(cudaMalloc(&totals, blocks * sizeof(unsigned)));
  scan_blocks<<<blocks, 512>>>(values, sums, n, totals);
  if (blocks > 1) {
    inclusive_scan(totals, totals, blocks);
    add_totals<<<blocks, 512>>>(sums, n, totals);
  }
  check(cudaGetLastError());
  cudaFree(totals);
  return 0;
}
