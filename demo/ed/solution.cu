#include <stdexcept>
#include <vector>

#include "bitonic.hpp"

#define TRY(call) \
  if (cudaError_t e = (call)) throw std::runtime_error(cudaGetErrorString(e))

constexpr int TILE = 1024;
static int* buffer = nullptr;
static int capacity = 0;

__device__ void order(int& first, int& second, bool down) {
  if ((first > second) != down) {
    const int t = first;
    first = second;
    second = t;
  }
}

__global__ void far_step(int* g, int k, int j) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = t / j * 2 * j + t % j;
  order(g[i], g[i + j], i & k);
}

// Runs `count` steps of phase k, from distance j down.
__global__ void near_steps(int* g, int k, int j, int count) {
  __shared__ int s[TILE];
  const int base = blockIdx.x * 2 * blockDim.x;
  for (int i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x) s[i] = g[base + i];
  for (; count > 0; --count, j >>= 1) {
    __syncthreads();
    const int i = threadIdx.x / j * 2 * j + threadIdx.x % j;
    order(s[i], s[i + j], (base + i) & k);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x) g[base + i] = s[i];
}

int setup() {
  TRY(cudaSetDevice(0));
  return 0;
}

void teardown() { cudaFree(buffer); }

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  if (n == 0) return 0;
  const int len = lab::padded_size(n);
  if (len > capacity) {
    cudaFree(buffer);
    TRY(cudaMalloc(&buffer, 4UL * len));
    capacity = len;
  }
  const std::vector<int> tail(len - n, INT32_MAX);
  TRY(cudaMemcpy(buffer, input, 4 * n, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(buffer + n, tail.data(), 4 * tail.size(), cudaMemcpyHostToDevice));
  const int tile = min(len, TILE);
  for (int k = 2, todo = lab::steps_to_run(len, steps); todo > 0; k <<= 1) {
    int j = k >> 1;
    for (; j >= tile && todo > 0; j >>= 1, --todo) far_step<<<len / tile, tile / 2>>>(buffer, k, j);
    const int count = min(todo, __builtin_ctz(j) + 1);
    near_steps<<<len / tile, tile / 2>>>(buffer, k, j, count);
    TRY(cudaGetLastError());
    todo -= count;
  }
  TRY(cudaMemcpy(output, buffer, 4 * n, cudaMemcpyDeviceToHost));
  return 0;
}
