// The tuned version's kernels: five steps at a time, in registers.
//
// Think of a step by the bit of the index in which partners differ: j = 2^bit. A thread that holds
// the 32 keys whose indices differ only in five neighbouring bits, its "window", can do the steps
// of those five bits with no help. To go on, threads swap keys through shared memory so that each
// holds another window.
//
// Descending runs need no second code path: ~x reverses the order of integers, so their keys are
// complemented, ordered upwards like all the others, and complemented again.
#pragma once

#include <cstdint>

namespace tuned {

constexpr int window_bits = 5;
constexpr int tile_bits = 13;
constexpr unsigned thread_keys = 1U << window_bits;
constexpr unsigned tile_keys = 1U << tile_bits;
constexpr unsigned block_threads = tile_keys / thread_keys;

// The three windows of a tile, by their lowest bit. In the top one, neighbouring threads hold
// neighbouring keys, which is what global memory wants.
constexpr int bottom = 0;
constexpr int middle = window_bits;
constexpr int top = tile_bits - window_bits;

// Every index into these is a constant once the loops are unrolled, so they stay in registers.
using Registers = std::int32_t[thread_keys];

// One spare word after every 32 keeps a warp on 32 different banks in all three windows.
using Tile = std::int32_t[tile_keys + (tile_keys / 32)];
__device__ inline unsigned skewed(unsigned index) { return index + (index / 32); }

// The index of a thread's first key: its number, with five zeros inserted at bit `window`.
__device__ inline unsigned first_index(unsigned thread, int window) {
  return ((thread >> window) << (window + window_bits)) | (thread & ((1U << window) - 1));
}

// All ones if the key at `index` lies in a descending run of 2^phase keys, else zero.
__device__ inline std::int32_t descending(unsigned index, int phase) {
  return -static_cast<std::int32_t>((index >> phase) & 1U);
}

__device__ inline void complement(Registers& held, std::int32_t mask) {
#pragma unroll
  for (unsigned i = 0; i < thread_keys; ++i) held[i] ^= mask;
}

__device__ inline void load(Registers& held, const std::int32_t* first, int window) {
#pragma unroll
  for (unsigned i = 0; i < thread_keys; ++i) held[i] = first[i << window];
}

__device__ inline void store(const Registers& held, std::int32_t* first, int window) {
#pragma unroll
  for (unsigned i = 0; i < thread_keys; ++i) first[i << window] = held[i];
}

// Runs the steps of bits `high` down to `low` of the window, counted from 0, all ascending.
__device__ inline void run_steps(Registers& held, int high, int low) {
#pragma unroll
  for (int bit = window_bits - 1; bit >= 0; --bit) {
    if (bit > high || bit < low) continue;
#pragma unroll
    for (unsigned i = 0; i < thread_keys; ++i) {
      const unsigned partner = i | (1U << bit);
      if (partner == i) continue;
      const std::int32_t small = min(held[i], held[partner]);
      held[partner] = max(held[i], held[partner]);
      held[i] = small;
    }
  }
}

// Swaps keys so that each thread holds window `To` in place of window `From`.
//
// One barrier is enough: a thread writes exactly the words that it read in the last swap, so it
// cannot overwrite one that another thread has yet to read. In the two lower windows a warp holds
// the same 1,024 keys, so between those it need not wait for other warps.
template <int From, int To>
__device__ void move_window(Registers& held, Tile& tile) {
  const unsigned from = skewed(first_index(threadIdx.x, From));
#pragma unroll
  for (unsigned i = 0; i < thread_keys; ++i) tile[from + skewed(i << From)] = held[i];
  if constexpr (From == top || To == top) {
    __syncthreads();
  } else {
    __syncwarp();
  }
  const unsigned to = skewed(first_index(threadIdx.x, To));
#pragma unroll
  for (unsigned i = 0; i < thread_keys; ++i) held[i] = tile[to + skewed(i << To)];
}

// Phases 1 to 13, the first 91 steps. Launch: one block per tile.
__global__ void __launch_bounds__(block_threads) sort_tiles(std::int32_t* keys) {
  __shared__ Tile tile;
  const unsigned start = blockIdx.x * tile_keys;
  Registers held;
  load(held, keys + start + threadIdx.x, top);
  move_window<top, bottom>(held, tile);

  // In the first phases the direction changes within a thread's keys.
#pragma unroll
  for (int phase = 1; phase < window_bits; ++phase) {
#pragma unroll
    for (unsigned i = 0; i < thread_keys; ++i) held[i] ^= descending(i, phase);
    run_steps(held, phase - 1, 0);
#pragma unroll
    for (unsigned i = 0; i < thread_keys; ++i) held[i] ^= descending(i, phase);
  }

#pragma unroll
  for (int phase = window_bits; phase <= tile_bits; ++phase) {
    const std::int32_t mask = descending(start + first_index(threadIdx.x, bottom), phase);
    complement(held, mask);
    if (phase > middle + window_bits) {
      move_window<bottom, top>(held, tile);
      run_steps(held, phase - 1 - top, 0);
      move_window<top, middle>(held, tile);
      run_steps(held, top - 1 - middle, 0);
    } else if (phase > middle) {
      move_window<bottom, middle>(held, tile);
      run_steps(held, phase - 1 - middle, 0);
    }
    if (phase > middle) move_window<middle, bottom>(held, tile);
    run_steps(held, window_bits - 1, 0);
    complement(held, mask);
  }

  move_window<bottom, top>(held, tile);
  store(held, keys + start + threadIdx.x, top);
}

// The last 13 steps of a later phase. Launch: one block per tile.
__global__ void __launch_bounds__(block_threads) merge_tiles(std::int32_t* keys, int phase) {
  __shared__ Tile tile;
  const unsigned start = blockIdx.x * tile_keys;
  const std::int32_t mask = descending(start, phase);
  Registers held;
  load(held, keys + start + threadIdx.x, top);
  complement(held, mask);
  run_steps(held, window_bits - 1, 0);
  move_window<top, middle>(held, tile);
  run_steps(held, top - 1 - middle, 0);
  move_window<middle, bottom>(held, tile);
  run_steps(held, window_bits - 1, 0);
  move_window<bottom, top>(held, tile);
  complement(held, mask);
  store(held, keys + start + threadIdx.x, top);
}

// The steps of bits `high` down to `low` of a phase, at most five, straight from global memory.
// Launch: one thread per 32 keys. No barrier: no two threads share a key.
__global__ void __launch_bounds__(block_threads)
    merge_across_tiles(std::int32_t* keys, int phase, int high, int low) {
  const int window = high - (window_bits - 1);
  const unsigned first = first_index((blockIdx.x * block_threads) + threadIdx.x, window);
  const std::int32_t mask = descending(first, phase);
  Registers held;
  load(held, keys + first, window);
  complement(held, mask);
  run_steps(held, high - window, low - window);
  complement(held, mask);
  store(held, keys + first, window);
}

}  // namespace tuned
