// Another correct style: no shared memory at all. Blocks are rounded up to whole
// warps, each warp adds its sum to its block's, and a second kernel adds the blocks.
#include <cstdio>

#include "pi.hpp"

namespace {

using Total = unsigned long long;

template <typename T>
__device__ void add_warp_sum(T value, T* sum) {
  for (int stride = warpSize / 2; stride > 0; stride /= 2) {
    value += __shfl_down_sync(~0U, value, stride);
  }
  if (threadIdx.x % warpSize == 0) atomicAdd(sum, value);
}

__global__ void count_blocks(std::uint64_t seed, unsigned threads, unsigned points,
                             unsigned* sums) {
  unsigned hits = 0;
  for (unsigned j = 0; threadIdx.x < threads && j < points; j += 2) {
    const lab::Counter words =
        lab::philox({j / 2, 0, (blockIdx.x * threads) + threadIdx.x, 0}, seed);
    hits += lab::is_hit(words.c0, words.c1) + (j + 1 < points && lab::is_hit(words.c2, words.c3));
  }
  add_warp_sum(hits, &sums[blockIdx.x]);
}

__global__ void add_blocks(const unsigned* sums, unsigned blocks, Total* total) {
  Total part = 0;
  for (unsigned block = threadIdx.x; block < blocks; block += blockDim.x) part += sums[block];
  add_warp_sum(part, total);
}

}  // namespace

int setup() { return 0; }

void teardown() {}

int monte_carlo_pi(std::uint64_t seed, std::uint32_t blocks, std::uint32_t threads_per_block,
                   std::uint32_t points_per_thread, std::uint32_t* block_hits,
                   std::uint64_t* total_hits) {
  const std::size_t sum_bytes = blocks * sizeof(unsigned);
  Total* total = nullptr;  // The blocks' sums follow it.
  cudaError_t status = cudaMalloc(&total, sizeof(Total) + sum_bytes);
  if (status == cudaSuccess) status = cudaMemset(total, 0, sizeof(Total) + sum_bytes);
  if (status == cudaSuccess) {
    auto* sums = reinterpret_cast<unsigned*>(total + 1);
    count_blocks<<<blocks, (threads_per_block + 31) / 32 * 32>>>(seed, threads_per_block,
                                                                 points_per_thread, sums);
    add_blocks<<<1, 256>>>(sums, blocks, total);
    status = cudaGetLastError();
    if (status == cudaSuccess) status = cudaMemcpy(block_hits, sums, sum_bytes, cudaMemcpyDefault);
    if (status == cudaSuccess) {
      status = cudaMemcpy(total_hits, total, sizeof(Total), cudaMemcpyDefault);
    }
  }
  cudaFree(total);
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status;
}
