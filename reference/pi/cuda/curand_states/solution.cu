// Another correct style: cuRAND with its states in global memory, an atomic in
// shared memory for the reduction, managed memory, and a macro that exits.
#include <curand_kernel.h>

#include <cstdio>
#include <cstdlib>

#include "pi.hpp"

#define CHECK(call)                                                               \
  do {                                                                            \
    if (const cudaError_t status = (call); status != cudaSuccess) {               \
      std::printf("%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status)); \
      std::exit(EXIT_FAILURE);                                                    \
    }                                                                             \
  } while (false)

using State = curandStatePhilox4_32_10_t;

__global__ void seed_states(std::uint64_t seed, State* states) {
  const unsigned thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  curand_init(seed, thread, 0, &states[thread]);
}

__global__ void count_blocks(State* states, unsigned points, unsigned* sums) {
  __shared__ unsigned block_sum;
  if (threadIdx.x == 0) block_sum = 0;
  __syncthreads();
  const unsigned thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  State state = states[thread];
  unsigned hits = 0;
  for (unsigned j = 0; j < points; ++j) {
    const unsigned u = curand(&state);
    hits += lab::is_hit(u, curand(&state));
  }
  states[thread] = state;
  atomicAdd(&block_sum, hits);
  __syncthreads();
  if (threadIdx.x == 0) sums[blockIdx.x] = block_sum;
}

int setup() {
  CHECK(cudaSetDevice(0));
  return 0;
}

void teardown() { cudaDeviceReset(); }

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits) {
  State* states = nullptr;
  unsigned* sums = nullptr;
  CHECK(cudaMalloc(&states, sizeof(State) * blocks * threads_per_block));
  CHECK(cudaMallocManaged(&sums, sizeof(unsigned) * blocks));
  seed_states<<<blocks, threads_per_block>>>(seed, states);
  count_blocks<<<blocks, threads_per_block>>>(states, points_per_thread, sums);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  *total_hits = 0;
  for (unsigned block = 0; block < blocks; ++block) *total_hits += block_hits[block] = sums[block];
  cudaFree(states);
  cudaFree(sums);
  return 0;
}
