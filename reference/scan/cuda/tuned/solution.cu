// The scan with CUDA, version 3: one pass, in which each tile looks back at the tiles before it.
//
// Before: the totals of the earlier tiles were known only after a first pass over the whole array.
// Change: a block publishes its tile's total as soon as it has it. It then adds up the totals
//   before it, until it meets a tile that has published its full prefix. This is "decoupled
//   look-back".
// Launch: a block for each tile. A block takes its tile's number from a counter, so every tile that
//   it waits for belongs to a block that has already started.
// Barriers: after the tile's number, the warps' totals and the prefix are written to shared memory.
// Remaining cost: reading and writing each value once.
#include <cuda/atomic>

#include "cuda_check.cuh"
#include "scan.hpp"

namespace {

constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned block_threads = 128;
constexpr unsigned warps = block_threads / 32;
constexpr unsigned rows = 16;  // A warp scans so many rows of 128 values, with 4 in each lane.
constexpr std::size_t tile_values = 4 * rows * block_threads;

// A tile's state is one word, so a reader gets the kind and the sum together, and needs no fence.
using State = unsigned long long;
constexpr State has_total = State{1} << 32U;   // The low half is the sum of this tile.
constexpr State has_prefix = State{2} << 32U;  // The low half is the sum up to this tile's end.

__device__ auto shared_by_blocks(State& state) {
  return cuda::atomic_ref<State, cuda::thread_scope_device>(state);
}

// Each lane gets the sum of its own value and those of the lanes before it.
__device__ std::uint32_t warp_scan(std::uint32_t own) {
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const std::uint32_t behind = __shfl_up_sync(all_lanes, own, distance);
    if (threadIdx.x % 32 >= distance) own += behind;
  }
  return own;
}

// The sum of all tiles before this one. A whole warp calls it, and looks at 32 tiles at a time.
__device__ std::uint32_t look_back(State* states, int tile) {
  const int lane = static_cast<int>(threadIdx.x);
  std::uint32_t sum = 0;
  for (int other = tile - 1 - lane;; other -= 32) {
    State state = has_prefix;
    do {
      if (other >= 0) state = shared_by_blocks(states[other]).load(cuda::memory_order_relaxed);
    } while (__any_sync(all_lanes, state < has_total));
    const unsigned with_prefix = __ballot_sync(all_lanes, state >= has_prefix);
    const bool counts = with_prefix == 0 || lane < __ffs(static_cast<int>(with_prefix));
    sum += __shfl_sync(all_lanes, warp_scan(counts ? static_cast<std::uint32_t>(state) : 0), 31);
    if (with_prefix != 0) return sum;
  }
}

__device__ uint4 load_four(const std::uint32_t* values, std::size_t i, std::size_t n) {
  return {i < n ? values[i] : 0, i + 1 < n ? values[i + 1] : 0, i + 2 < n ? values[i + 2] : 0,
          i + 3 < n ? values[i + 3] : 0};
}

__device__ void store_four(std::uint32_t* sums, std::size_t i, std::size_t n, uint4 four) {
  if (i < n) sums[i] = four.x;
  if (i + 1 < n) sums[i + 1] = four.y;
  if (i + 2 < n) sums[i + 2] = four.z;
  if (i + 3 < n) sums[i + 3] = four.w;
}

__device__ uint4 plus(uint4 four, std::uint32_t more) {
  return {four.x + more, four.y + more, four.z + more, four.w + more};
}

__global__ void __launch_bounds__(block_threads)
    scan_tiles(const std::uint32_t* values, std::uint32_t* sums, std::size_t n,
               State* tiles_started, State* states) {
  __shared__ int tile;
  __shared__ std::uint32_t warp_totals[warps];
  __shared__ std::uint32_t earlier_tiles;
  if (threadIdx.x == 0) tile = static_cast<int>(atomicAdd(tiles_started, 1));
  __syncthreads();
  const unsigned warp = threadIdx.x / 32;
  const std::size_t first = (tile * tile_values) + (warp * rows * 128) + (threadIdx.x % 32 * 4);
  const bool is_whole = (tile + 1) * tile_values <= n;

  uint4 held[rows];
#pragma unroll
  for (unsigned row = 0; row < rows; ++row) {
    const std::size_t i = first + (row * 128);
    held[row] = is_whole ? *reinterpret_cast<const uint4*>(values + i) : load_four(values, i, n);
  }
  std::uint32_t earlier_rows = 0;
#pragma unroll
  for (uint4& four : held) {
    four.y += four.x;
    four.z += four.y;
    four.w += four.z;
    const std::uint32_t in_row = warp_scan(four.w);
    four = plus(four, earlier_rows + in_row - four.w);
    earlier_rows += __shfl_sync(all_lanes, in_row, 31);
  }
  if (threadIdx.x % 32 == 0) warp_totals[warp] = earlier_rows;
  __syncthreads();

  std::uint32_t before = 0;
  std::uint32_t total = 0;
  for (unsigned other = 0; other < warps; ++other) {
    if (other == warp) before = total;
    total += warp_totals[other];
  }
  if (warp == 0) {
    const auto own = shared_by_blocks(states[tile]);
    if (threadIdx.x == 0) own.store(has_total | total, cuda::memory_order_relaxed);
    const std::uint32_t prefix = look_back(states, tile);
    if (threadIdx.x == 0) {
      own.store(has_prefix | (prefix + total), cuda::memory_order_relaxed);
      earlier_tiles = prefix;
    }
  }
  __syncthreads();

  before += earlier_tiles;
#pragma unroll
  for (unsigned row = 0; row < rows; ++row) {
    const std::size_t i = first + (row * 128);
    if (is_whole) {
      *reinterpret_cast<uint4*>(sums + i) = plus(held[row], before);
    } else {
      store_four(sums, i, n, plus(held[row], before));
    }
  }
}

// The contract's functions take no context, so what lasts between calls has to live here.
State* all_states = nullptr;
std::size_t capacity = 0;

bool reserve(std::size_t count) {
  if (count <= capacity) return true;
  cudaFree(all_states);
  capacity = 0;
  if (failed(cudaMalloc(&all_states, count * sizeof *all_states), "allocating")) return false;
  capacity = count;
  return true;
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() { cudaFree(all_states); }

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  if (n == 0) return 0;
  const std::size_t tiles = (n + tile_values - 1) / tile_values;
  // The counter comes after the tiles' states.
  if (!reserve(tiles + 1)) return 1;
  if (failed(cudaMemsetAsync(all_states, 0, (tiles + 1) * sizeof(State)), "clearing the states"))
    return 1;
  scan_tiles<<<static_cast<unsigned>(tiles), block_threads>>>(values, sums, n, all_states + tiles,
                                                              all_states);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
