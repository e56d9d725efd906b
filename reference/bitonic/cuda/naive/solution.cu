// Bitonic sort with CUDA, version 1: one launch per step.
//
// Before: one core ran the whole network.
// Change: the pairs of a step are disjoint, so each gets its own thread.
// Launch: a 1-D grid with a thread per pair; the last block may have spare threads.
// Barrier: the end of each launch, the only point at which all blocks are known to be done.
// Remaining cost: each of the 276 steps for 2^23 keys reads and writes all of them in global
//   memory.
#include <cuda_runtime.h>

#include <cstdio>
#include <memory>

#include "bitonic.hpp"

namespace {

constexpr unsigned block_threads = 256;

__global__ void run_step(std::int32_t* keys, unsigned pairs, unsigned k, unsigned j) {
  const unsigned pair = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (pair >= pairs) return;
  // Insert a zero at bit j of the number of the pair to get its lower index.
  const unsigned low = (2 * pair) - (pair & (j - 1));
  const std::int32_t a = keys[low];
  const std::int32_t b = keys[low + j];
  const bool ascending = (low & k) == 0;
  keys[low] = ascending ? min(a, b) : max(a, b);
  keys[low + j] = ascending ? max(a, b) : min(a, b);
}

// The largest key is a safe padding: it sorts to the end.
__global__ void pad(std::int32_t* keys, unsigned n, unsigned size) {
  const unsigned i = n + (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < size) keys[i] = INT32_MAX;
}

unsigned blocks_for(unsigned threads) { return (threads + block_threads - 1) / block_threads; }

// Says what went wrong, so that the caller only has to give up.
bool failed(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return false;
  std::fprintf(stderr, "%s: %s\n", doing, cudaGetErrorString(status));
  return true;
}

// Frees device memory on every way out of a function.
struct DeviceFree {
  void operator()(void* memory) const { cudaFree(memory); }
};
using DeviceKeys = std::unique_ptr<std::int32_t, DeviceFree>;

}  // namespace

int setup() {
  int devices = 0;
  return failed(cudaGetDeviceCount(&devices), "looking for a GPU") ? 1 : 0;
}

void teardown() {}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  if (n == 0) return 0;
  const auto size = static_cast<unsigned>(lab::padded_size(n));
  std::int32_t* memory = nullptr;
  if (failed(cudaMalloc(&memory, size * sizeof(std::int32_t)), "allocating the keys")) return 1;
  const DeviceKeys keys(memory);

  const std::size_t bytes = n * sizeof(std::int32_t);
  if (failed(cudaMemcpy(keys.get(), input, bytes, cudaMemcpyHostToDevice), "copying the keys in")) {
    return 1;
  }
  if (size > n) pad<<<blocks_for(size - n), block_threads>>>(keys.get(), n, size);

  int left = lab::steps_to_run(size, steps);
  for (unsigned k = 2; left > 0; k *= 2) {
    for (unsigned j = k / 2; j > 0 && left > 0; j /= 2, --left) {
      run_step<<<blocks_for(size / 2), block_threads>>>(keys.get(), size / 2, k, j);
    }
  }
  // A refused launch shows here. A kernel that faults shows in the copy that waits for it.
  if (failed(cudaGetLastError(), "launching the network")) return 1;
  const cudaError_t copied = cudaMemcpy(output, keys.get(), bytes, cudaMemcpyDeviceToHost);
  return failed(copied, "copying the keys back") ? 1 : 0;
}
