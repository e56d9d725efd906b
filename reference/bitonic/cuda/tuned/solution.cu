// Bitonic sort with CUDA, version 3: many steps per trip, in registers.
//
// Before: each comparison in a tile cost a barrier and four shared-memory accesses, and each long
//   step a trip through global memory.
// Change: a thread keeps 32 keys in registers and does five steps between exchanges (kernels.cuh).
//   A tile is any 13 bits of the index, so one trip can end a phase and start the next. For 2^23
//   keys that makes 18 trips, not 91.
// Remaining cost: those trips, and the exchanges.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <utility>

#include "bitonic.hpp"
#include "kernels.cuh"

namespace {

using tuned::block_threads;
using tuned::tile_bits;
using tuned::tile_keys;

// One plain step, for a call that stops in the middle of what a fused kernel would do.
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

// A place in the network: the next step has k = 2^phase and j = 2^bit.
struct Position {
  int phase = 1;
  int bit = 0;

  void advance(int steps) {
    for (; steps > 0; --steps) bit = bit > 0 ? bit - 1 : phase++;
  }
};

// The trip that does the most steps from here, and their number.
std::pair<tuned::Trip, int> next_trip(Position at, unsigned size) {
  // A tile always has the lowest five bits, so that a warp reads 32 neighbours.
  constexpr int least_low_bits = tuned::window_bits;
  if (at.bit >= tile_bits) {
    constexpr int steps = tile_bits - least_low_bits;
    return {{.layout = {least_low_bits, at.bit + 1 - steps}, .going_phase = at.phase}, steps};
  }
  const int low_bits = at.bit + 1;
  if (low_bits == tile_bits || size >> at.phase == 1)
    return {{.layout = {low_bits, low_bits}, .ending_phase = at.phase}, low_bits};
  const int shift = at.phase + 1 - (tile_bits - low_bits);
  return {{{low_bits, shift}, at.phase, at.phase + 1}, tile_bits};
}

// Launches fused kernels for as long as they fit the steps that are left, and then single steps.
void launch_network(std::int32_t* keys, unsigned size, int left) {
  const unsigned tiles = size / tile_keys;
  Position at;
  if (const int fused = lab::steps_to_run(tile_keys, -1); left >= fused) {
    tuned::sort_tiles<<<tiles, block_threads>>>(keys);
    left -= fused;
    at.advance(fused);
    for (bool is_backwards = true; left > 0; is_backwards = !is_backwards) {
      auto [trip, steps] = next_trip(at, size);
      if (steps > left) break;
      trip.is_backwards = is_backwards;
      tuned::merge_tiles<<<tiles, block_threads>>>(keys, trip);
      left -= steps;
      at.advance(steps);
    }
  }
  for (; left > 0; --left, at.advance(1))
    run_step<<<blocks_for(size / 2), block_threads>>>(keys, size / 2, 1U << at.phase, 1U << at.bit);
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

  // A whole sort may as well include the padding: one fused launch beats many single steps.
  launch_network(keys.get(), size, lab::steps_to_run(steps < 0 ? size : n, steps));
  // A refused launch shows here. A kernel that faults shows in the copy that waits for it.
  if (failed(cudaGetLastError(), "launching the network")) return 1;
  const cudaError_t copied = cudaMemcpy(output, keys.get(), bytes, cudaMemcpyDeviceToHost);
  return failed(copied, "copying the keys back") ? 1 : 0;
}
