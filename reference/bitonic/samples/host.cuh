// The host's side of every sample here. A sample supplies `run_some_steps`.
#pragma once

#include <algorithm>
#include <iostream>

#include "bitonic.hpp"
#include "device.cuh"

constexpr unsigned least_keys = 4096;  // So that every sample's tiles and blocks are whole.

// A place in the network.
struct Step {
  unsigned k = 2;
  unsigned j = 1;

  [[nodiscard]] __host__ __device__ Step next() const {
    return j > 1 ? Step{k, j / 2} : Step{2 * k, k};
  }
  [[nodiscard]] __device__ unsigned low_of(unsigned pair) const {
    return (2 * pair) - (pair & (j - 1));
  }
  // How many steps from here on, of `left`, have j below `width`.
  [[nodiscard]] int count_within(unsigned width, int left) const {
    int count = 0;
    for (Step step = *this; count < left && step.j < width; step = step.next()) ++count;
    return count;
  }
};

__device__ inline void order_keys(std::int32_t& a, std::int32_t& b, bool ascending) {
  const std::int32_t least = min(a, b);
  const std::int32_t most = max(a, b);
  a = ascending ? least : most;
  b = ascending ? most : least;
}

// Any grid serves.
__global__ void run_step(std::int32_t* keys, unsigned size, Step step) {
  for (unsigned pair = (blockIdx.x * blockDim.x) + threadIdx.x; pair < size / 2;
       pair += gridDim.x * blockDim.x) {
    const unsigned low = step.low_of(pair);
    order_keys(keys[low], keys[low + step.j], (low & step.k) == 0);
  }
}

__global__ void pad(std::int32_t* keys, unsigned n, unsigned size) {
  const unsigned i = n + (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < size) keys[i] = INT32_MAX;
}

// Launches from one to `left` steps, from `step` on, and says how many.
int run_some_steps(std::int32_t* keys, unsigned size, Step step, int left);

struct {
  DeviceArray<std::int32_t> keys;
} buffers;

int setup() { return cudaFree(nullptr) == cudaSuccess ? 0 : 1; }

void teardown() { buffers = {}; }

int bitonic_sort(const std::int32_t* input, std::int32_t* output, std::size_t n, int steps) try {
  if (n == 0) return 0;
  const auto size = std::max(static_cast<unsigned>(lab::padded_size(n)), least_keys);
  std::int32_t* keys = buffers.keys.reserve(size);
  copy_array(keys, input, n);
  if (size > n) pad<<<(size - n + 255) / 256, 256>>>(keys, n, size);
  Step step;
  for (int left = lab::steps_to_run(lab::padded_size(n), steps); left > 0;) {
    for (int run = run_some_steps(keys, size, step, left); run > 0; --run, --left)
      step = step.next();
  }
  check(cudaGetLastError(), "launching the network");
  copy_array(output, keys, n);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
