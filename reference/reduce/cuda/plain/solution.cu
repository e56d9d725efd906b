// Reduction with a neighbours-first tree in shared memory and one atomic addition for each block.
#include "cuda_check.cuh"
#include "reduce.hpp"

constexpr unsigned block_size = 256;

__global__ void sum_blocks(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  __shared__ std::int64_t partial[block_size];
  unsigned t = threadIdx.x;
  std::size_t i = (std::size_t)blockIdx.x * blockDim.x + t;

  partial[t] = i < n ? values[i] : 0;
  __syncthreads();

  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    if (t % (2 * distance) == 0) partial[t] += partial[t + distance];
    __syncthreads();
  }

  if (t == 0) atomicAdd((unsigned long long*)total, (unsigned long long)partial[0]);
}

int setup() {
  int devices = 0;
  if (failed(cudaGetDeviceCount(&devices), "looking for a GPU")) return 1;
  if (devices == 0) {
    std::fprintf(stderr, "there is no GPU\n");
    return 1;
  }
  return 0;
}

void teardown() {}

int reduce_sum(const std::int32_t* values, std::size_t n, std::int64_t* total) {
  if (failed(cudaMemsetAsync(total, 0, sizeof(std::int64_t)), "clearing the total")) return 1;
  if (n == 0) return 0;

  unsigned blocks = (n + block_size - 1) / block_size;
  sum_blocks<<<blocks, block_size>>>(values, n, total);
  if (failed(cudaGetLastError(), "launching sum_blocks")) return 1;
  return 0;
}
