// A first solution: the blocks add up the total with an atomic addition.
#include <cstdio>
#include <cstdlib>

#include "pi.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void count(std::uint64_t seed, unsigned points, unsigned* sums,
                      unsigned long long* total) {
  __shared__ unsigned long long hits[1024];
  const unsigned t = threadIdx.x;
  const unsigned thread = blockIdx.x * blockDim.x + t;
  unsigned long long own = 0;
  for (std::uint64_t j = 0; j < points; ++j) {
    const lab::Counter c = lab::philox({unsigned(j / 2), 0, thread, 0}, seed);
    if (j % 2 == 0) {
      own += lab::is_hit(c.c0, c.c1);
    } else {
      own += lab::is_hit(c.c2, c.c3);
    }
  }
  hits[t] = own;
  for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
    __syncthreads();
    if (t < left / 2) hits[t] += hits[t + (left + 1) / 2];
  }
  if (t > 0) return;
  sums[blockIdx.x] = hits[0];
  atomicAdd(total, hits[0]);
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() {}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads,
                   std::uint32_t points, std::uint32_t* block_hits, std::uint64_t* total_hits) {
  unsigned* sums = nullptr;
  check(cudaMalloc(&sums, blocks * sizeof(unsigned)));
  unsigned long long* total = nullptr;
  check(cudaMalloc(&total, sizeof *total));
  check(cudaMemset(total, 0, sizeof *total));
  count<<<blocks, threads>>>(seed, points, sums, total);
  check(cudaGetLastError());
  check(cudaMemcpy(block_hits, sums, blocks * sizeof(unsigned), cudaMemcpyDeviceToHost));
  check(cudaMemcpy(total_hits, total, sizeof *total, cudaMemcpyDeviceToHost));
  cudaFree(sums);
  cudaFree(total);
  return 0;
}
