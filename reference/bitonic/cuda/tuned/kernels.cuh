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

// The three windows of a tile, by their lowest bit. In the upper two, a warp's threads hold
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

// The keys of a tile need not be neighbours. The lowest `low_bits` bits of a place in the tile are
// those of the index in the array, and its other bits stand at bit `shift` of that index. The
// block's number fills the gaps.
struct Layout {
  int low_bits = tile_bits;
  int shift = tile_bits;

  [[nodiscard]] __device__ unsigned spread(unsigned place) const {
    return (place >> low_bits << shift) | (place & ((1U << low_bits) - 1));
  }
  [[nodiscard]] __device__ unsigned index(unsigned block, unsigned place) const {
    const int gap = shift - low_bits;
    return (block >> gap << (gap + tile_bits)) | ((block & ((1U << gap) - 1)) << low_bits) |
           spread(place);
  }
};

// Calls visit(i, offset) for each key of a window, with its distance from the first in the array.
template <typename Visit>
__device__ void for_each_key(Layout layout, int window, Visit visit) {
  unsigned offset = 0;
#pragma unroll
  for (unsigned count = 0; count < thread_keys; ++count) {
    // In this order, a Gray code, only one bit of i changes at a time.
    const unsigned i = count ^ (count / 2);
    const unsigned changed = count & (0 - count);
    offset ^= layout.spread(changed << window);
    visit(i, offset);
  }
}

__device__ inline void load(Registers& held, const std::int32_t* first, Layout layout, int window) {
  for_each_key(layout, window, [&](unsigned i, unsigned offset) { held[i] = first[offset]; });
}

__device__ inline void store(const Registers& held, std::int32_t* first, Layout layout,
                             int window) {
  for_each_key(layout, window, [&](unsigned i, unsigned offset) { first[offset] = held[i]; });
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
  load(held, keys + start + threadIdx.x, {}, top);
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

  move_window<bottom, middle>(held, tile);
  store(held, keys + start + first_index(threadIdx.x, middle), {}, middle);
}

// One trip through global memory in a later phase. It does either or both of two things.
struct Trip {
  Layout layout;
  int ending_phase = 0;       // If not 0: the last steps of this phase, on the tile's low bits.
  int going_phase = 0;        // If not 0: some steps of this phase, on the tile's other bits.
  bool is_backwards = false;  // It starts where the last trip ended, since those keys are cached.
};

// Launch: one block per tile.
__global__ void __launch_bounds__(block_threads, 4) merge_tiles(std::int32_t* keys, Trip trip) {
  __shared__ Tile tile;
  const Layout layout = trip.layout;
  const int low_bits = layout.low_bits;
  const unsigned block = trip.is_backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const auto first_key = [&](int window) {
    return layout.index(block, first_index(threadIdx.x, window));
  };
  const std::int32_t going_mask =
      trip.going_phase != 0 ? descending(first_key(top), trip.going_phase) : 0;

  Registers held;
  int window = trip.ending_phase != 0 && low_bits <= middle + window_bits ? middle : top;
  load(held, keys + first_key(window), layout, window);
  if (trip.ending_phase != 0) {
    // The direction may depend on the tile's highest bit, which splits the top window in two.
    const unsigned first = first_key(window);
    const std::int32_t masks[2]{
        descending(first, trip.ending_phase),
        descending(first + layout.spread(thread_keys / 2 << window), trip.ending_phase)};
#pragma unroll
    for (unsigned i = 0; i < thread_keys; ++i) held[i] ^= masks[i / (thread_keys / 2)];
    if (window == top) {
      run_steps(held, low_bits - 1 - top, middle + window_bits - top);
      move_window<top, middle>(held, tile);
    }
    run_steps(held, low_bits - 1 - middle, 0);
    move_window<middle, bottom>(held, tile);
    run_steps(held, window_bits - 1, 0);
    complement(held, descending(first_key(bottom), trip.ending_phase) ^ going_mask);
    move_window<bottom, top>(held, tile);
  } else {
    complement(held, going_mask);
  }

  window = top;
  if (trip.going_phase != 0) {
    run_steps(held, window_bits - 1, low_bits - top);
    if (low_bits < top) {
      move_window<top, middle>(held, tile);
      run_steps(held, top - 1 - middle, low_bits - middle);
      window = middle;
    }
    complement(held, going_mask);
  }
  store(held, keys + first_key(window), layout, window);
}

}  // namespace tuned
