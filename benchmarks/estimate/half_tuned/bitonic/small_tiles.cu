// The last steps of a phase run on tiles of 512 keys, with a thread for each key.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "bitonic.hpp"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

static int* keys = nullptr;
static std::size_t capacity = 0;

__global__ void pad(int* keys, int n, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n && i < size) keys[i] = INT32_MAX;
}

__global__ void run_step(int* keys, int size, int k, int j) {
  const int pair = blockIdx.x * blockDim.x + threadIdx.x;
  if (pair >= size / 2) return;
  const int low = pair / j * 2 * j + pair % j;
  const int a = keys[low];
  const int b = keys[low + j];
  if ((a > b) == (low / k % 2 == 0)) {
    keys[low] = b;
    keys[low + j] = a;
  }
}

__global__ void finish_phase(int* keys, int k, int first, int count) {
  __shared__ int tile[512];
  const int t = threadIdx.x, i = blockIdx.x * 512 + t;
  tile[t] = keys[i];
  for (int j = first; count > 0; j /= 2, --count) {
    __syncthreads();
    const int a = tile[t], b = tile[t ^ j];
    __syncthreads();
    tile[t] = ((t & j) == 0) == ((i & k) == 0) ? min(a, b) : max(a, b);
  }
  keys[i] = tile[t];
}

int setup() {
  check(cudaFree(nullptr));
  return 0;
}

void teardown() { cudaFree(keys); }

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  if (n == 0) return 0;
  const int size = lab::padded_size(n);
  const std::size_t room = size;
  if (room > capacity) {
    cudaFree(keys);
    check(cudaMalloc(&keys, room * sizeof(int)));
    capacity = room;
  }
  check(cudaMemcpy(keys, input, n * sizeof(int), cudaMemcpyHostToDevice));
  if (room > n) pad<<<(size + 255) / 256, 256>>>(keys, n, size);
  int left = lab::steps_to_run(size, steps);
  for (int k = 2; left > 0; k *= 2) {
    for (int j = k / 2; j > 0 && left > 0; j /= 2, --left) {
      if (j <= 256 && size >= 512) {
        const int count = std::min(left, __builtin_ctz(j) + 1);
        finish_phase<<<size / 512, 512>>>(keys, k, j, count);
        left -= count;
        break;
      }
      run_step<<<(size / 2 + 255) / 256, 256>>>(keys, size, k, j);
    }
  }
  check(cudaGetLastError());
  check(cudaMemcpy(output, keys, n * sizeof(int), cudaMemcpyDeviceToHost));
  return 0;
}
