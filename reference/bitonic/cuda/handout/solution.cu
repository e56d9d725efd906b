// Bitonic sort with CUDA, version 2: short steps in shared memory.
//
// Before: every step was a trip through global memory.
// Change: a step with j below the tile size never leaves its tile. So a block loads a tile once,
//   takes it through a whole series of such steps, and stores it once: 91 trips, not 276.
//   And the buffer is kept between calls, because cudaMalloc and cudaFree are slow.
// Launch: one block per tile and one thread per pair; long steps are launched as before.
// Remaining cost: a barrier and four shared-memory accesses for every comparison, and a trip for
//   every long step.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "bitonic.hpp"

namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned tile_threads = 1024;
constexpr unsigned tile_keys = 2 * tile_threads;

// A place in the network.
struct Step {
  unsigned k = 2;
  unsigned j = 1;

  [[nodiscard]] __host__ __device__ Step next() const {
    return j > 1 ? Step{k, j / 2} : Step{2 * k, k};
  }
};

// Runs `count` steps, from `step` on, all with j < tile_keys.
__global__ void run_short_steps(std::int32_t* keys, Step step, int count) {
  __shared__ std::int32_t tile[tile_keys];
  const unsigned start = blockIdx.x * tile_keys;
  const unsigned thread = threadIdx.x;
  tile[thread] = keys[start + thread];
  tile[thread + tile_threads] = keys[start + thread + tile_threads];

  for (; count > 0; --count, step = step.next()) {
    __syncthreads();  // Other threads loaded this pair, or wrote it in the last step.
    const unsigned low = (2 * thread) - (thread & (step.j - 1));
    const std::int32_t a = tile[low];
    const std::int32_t b = tile[low + step.j];
    // The direction comes from the place in the whole array, not in the tile.
    const bool ascending = ((start + low) & step.k) == 0;
    tile[low] = ascending ? min(a, b) : max(a, b);
    tile[low + step.j] = ascending ? max(a, b) : min(a, b);
  }

  __syncthreads();  // Other threads wrote the keys that this one stores.
  keys[start + thread] = tile[thread];
  keys[start + thread + tile_threads] = tile[thread + tile_threads];
}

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

void launch_network(std::int32_t* keys, unsigned size, int left) {
  Step step;
  while (left > 0) {
    if (step.j >= tile_keys) {
      run_step<<<blocks_for(size / 2), block_threads>>>(keys, size / 2, step.k, step.j);
      step = step.next();
      --left;
      continue;
    }
    const Step first = step;
    int count = 0;
    for (; left > 0 && step.j < tile_keys; step = step.next(), --left) ++count;
    run_short_steps<<<size / tile_keys, tile_threads>>>(keys, first, count);
  }
}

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

// The contract's functions take no context, so what lasts between calls has to live here.
DeviceKeys keys;        // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
unsigned capacity = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

int setup() {
  int devices = 0;
  return failed(cudaGetDeviceCount(&devices), "looking for a GPU") ? 1 : 0;
}

void teardown() {
  keys.reset();
  capacity = 0;
}

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) {
  if (n == 0) return 0;
  // Pad to whole tiles. A network for fewer keys never mixes them with the keys beyond.
  const auto size = std::max(static_cast<unsigned>(lab::padded_size(n)), tile_keys);
  if (size > capacity) {
    teardown();
    std::int32_t* memory = nullptr;
    if (failed(cudaMalloc(&memory, size * sizeof(std::int32_t)), "allocating the keys")) return 1;
    keys.reset(memory);
    capacity = size;
  }

  const std::size_t bytes = n * sizeof(std::int32_t);
  if (failed(cudaMemcpy(keys.get(), input, bytes, cudaMemcpyHostToDevice), "copying the keys in")) {
    return 1;
  }
  if (size > n) pad<<<blocks_for(size - n), block_threads>>>(keys.get(), n, size);

  launch_network(keys.get(), size, lab::steps_to_run(lab::padded_size(n), steps));
  // A refused launch shows here. A kernel that faults shows in the copy that waits for it.
  if (failed(cudaGetLastError(), "launching the network")) return 1;
  const cudaError_t copied = cudaMemcpy(output, keys.get(), bytes, cudaMemcpyDeviceToHost);
  return failed(copied, "copying the keys back") ? 1 : 0;
}
