// The kernels that split nodes: large ones a level at a time, and small ones all the way down.
//
// There are two lists of the points, and within every node each is ascending along its own axis. An
// entry holds the point's rank along the other axis. So when a node is split along that one, the
// side that the point goes to is one comparison with the median's rank.
#pragma once

#include "shape.cuh"

constexpr unsigned warp_threads = 32;
constexpr unsigned tile_threads = 128;
constexpr unsigned tile_warps = tile_threads / warp_threads;
constexpr unsigned thread_entries = 8;
constexpr unsigned tile_entries = tile_threads * thread_entries;
constexpr unsigned all_lanes = ~0U;
constexpr unsigned past_every_rank = ~0U;

// Where in its tile a thread's k-th entry is. Each warp has a run of its own, and reads 32
// neighbours at a time.
__device__ inline unsigned place_in_tile(unsigned k) {
  return (((threadIdx.x / warp_threads * thread_entries) + k) * warp_threads) +
         (threadIdx.x % warp_threads);
}

// For each of a thread's entries, how many before it in the tile go left. A ballot counts a warp's
// at once. The barrier lets each warp read the totals of those before it; the caller must pass
// another before it calls again.
__device__ inline void count_lefts_before(const bool (&goes_left)[thread_entries],
                                          unsigned (&lefts)[thread_entries]) {
  __shared__ unsigned warp_totals[tile_warps];
  const unsigned lower_lanes = (1U << (threadIdx.x % warp_threads)) - 1;
  unsigned total = 0;
#pragma unroll
  for (unsigned k = 0; k < thread_entries; ++k) {
    const unsigned votes = __ballot_sync(all_lanes, goes_left[k]);
    lefts[k] = total + __popc(votes & lower_lanes);
    total += __popc(votes);
  }
  if (threadIdx.x % warp_threads == 0) warp_totals[threadIdx.x / warp_threads] = total;
  __syncthreads();
  unsigned earlier = 0;
  for (unsigned warp = 0; warp < threadIdx.x / warp_threads; ++warp) earlier += warp_totals[warp];
#pragma unroll
  for (unsigned k = 0; k < thread_entries; ++k) lefts[k] += earlier;
}

// Every thread gets the sum. The first barrier keeps warps from adding to a total that is not yet
// cleared, and the second from reading one that is not complete.
__device__ inline unsigned sum_over_block(unsigned value) {
  __shared__ unsigned total;
  if (threadIdx.x == 0) total = 0;
  for (unsigned stride = warp_threads / 2; stride > 0; stride /= 2) {
    value += __shfl_xor_sync(all_lanes, value, stride);
  }
  __syncthreads();
  if (threadIdx.x % warp_threads == 0) atomicAdd(&total, value);
  __syncthreads();
  return total;
}

// The nodes of one level, cut into tiles. Every level above it must be full.
struct Level {
  Shape shape;
  unsigned depth;

  __host__ __device__ unsigned node_tiles() const {
    return (shape.largest(depth) + tile_entries - 1) / tile_entries;
  }
  unsigned tiles() const { return node_tiles() << depth; }

  // The number's bits are the turns from the root.
  __device__ Range node(unsigned number) const {
    Range range{0, shape.n};
    for (unsigned turns = depth; turns > 0; --turns) {
      range = range.child((number >> (turns - 1)) & 1U);
    }
    return range;
  }
};

// A block's tile of the list that runs across a level's axis.
struct Tile {
  Range node;
  unsigned first;   // Counted from the node's start.
  unsigned median;  // Its rank. A leaf's points all go left, and so stay put.
  unsigned entries[thread_entries];
  bool goes_left[thread_entries];

  __device__ Tile(Level level, Axis axis, const unsigned* along, const unsigned* across)
      : node(level.node(blockIdx.x / level.node_tiles())),
        first(blockIdx.x % level.node_tiles() * tile_entries) {
#pragma unroll
    for (unsigned k = 0; k < thread_entries; ++k) {
      const unsigned i = first + place_in_tile(k);
      entries[k] = i < node.count ? across[node.start + i] : past_every_rank;
    }
    median = level.shape.splits(node) ? axis.ranks[along[node.middle()]] : past_every_rank;
#pragma unroll
    for (unsigned k = 0; k < thread_entries; ++k) goes_left[k] = entries[k] < median;
  }
};

static __global__ void __launch_bounds__(tile_threads)
    count_lefts(Level level, Axis axis, const unsigned* along, const unsigned* across,
                unsigned* tile_lefts) {
  const Tile tile(level, axis, along, across);
  unsigned lefts = 0;
#pragma unroll
  for (unsigned k = 0; k < thread_entries; ++k) lefts += tile.goes_left[k];
  lefts = sum_over_block(lefts);
  if (threadIdx.x == 0) tile_lefts[blockIdx.x] = lefts;
}

static __global__ void __launch_bounds__(tile_threads)
    split_level(Level level, Axis axis, const unsigned* along, const unsigned* across,
                const unsigned* tile_lefts, unsigned* parted, unsigned* median_ranks) {
  const Tile tile(level, axis, along, across);
  const Range node = tile.node;
  if (tile.first == 0 && threadIdx.x == 0 && level.shape.splits(node)) {
    median_ranks[node.middle()] = tile.median;
  }

  unsigned earlier = 0;  // Lefts in the node's tiles before this one.
  for (unsigned back = threadIdx.x; back < tile.first / tile_entries; back += tile_threads) {
    earlier += tile_lefts[blockIdx.x - 1 - back];
  }
  earlier = sum_over_block(earlier);

  unsigned lefts[thread_entries];
  count_lefts_before(tile.goes_left, lefts);
#pragma unroll
  for (unsigned k = 0; k < thread_entries; ++k) {
    const unsigned i = tile.first + place_in_tile(k);
    const unsigned left = earlier + lefts[k];
    if (i < node.count) {
      parted[tile.goes_left[k] ? node.start + left : node.middle() + (i - left)] = tile.entries[k];
    }
  }
}

// A block for each node of `top`, which must fit in a tile. It builds that whole subtree in shared
// memory, and then writes its points' indices to `order`.
//
// Barriers, at each level: the first waits for the lists; count_lefts_before's for everyone to have
// read their entries, which may then be overwritten; and the last for the prefix sums.
static __global__ void __launch_bounds__(tile_threads)
    split_subtrees(Level top, unsigned levels, Axes axes, const unsigned* by_x,
                   const unsigned* by_y, const unsigned* indices_by_x, unsigned* median_ranks,
                   unsigned* order) {
  __shared__ unsigned lists[2][tile_entries];
  __shared__ unsigned short lefts_before[tile_entries];
  const Range root = top.node(blockIdx.x);
  for (unsigned i = threadIdx.x; i < root.count; i += tile_threads) {
    lists[0][i] = by_x[root.start + i];
    lists[1][i] = by_y[root.start + i];
  }

  // The nodes that hold this thread's places. Spare places have no points.
  Range nodes[thread_entries];
#pragma unroll
  for (unsigned k = 0; k < thread_entries; ++k) {
    nodes[k] = {0, place_in_tile(k) < root.count ? root.count : 0};
  }

  for (unsigned depth = top.depth; depth < levels; ++depth) {
    const Axis axis = axes.of_level(depth);
    const unsigned* along = lists[depth % 2];
    unsigned* across = lists[1 - (depth % 2)];
    unsigned medians[thread_entries]{};
    unsigned entries[thread_entries]{};
    bool goes_left[thread_entries]{};
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < thread_entries; ++k) {
      if (top.shape.splits(nodes[k])) medians[k] = axis.ranks[along[nodes[k].middle()]];
    }
    // This is a loop of its own, so that all those reads of global memory are on their way at once.
#pragma unroll
    for (unsigned k = 0; k < thread_entries; ++k) {
      if (!top.shape.splits(nodes[k])) continue;
      const unsigned i = place_in_tile(k);
      entries[k] = across[i];
      goes_left[k] = entries[k] < medians[k];
      if (i == nodes[k].middle()) median_ranks[root.start + i] = medians[k];
    }

    unsigned lefts[thread_entries];
    count_lefts_before(goes_left, lefts);
#pragma unroll
    for (unsigned k = 0; k < thread_entries; ++k) lefts_before[place_in_tile(k)] = lefts[k];
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < thread_entries; ++k) {
      const Range node = nodes[k];
      if (!top.shape.splits(node)) continue;
      const unsigned i = place_in_tile(k);
      const unsigned left = lefts[k] - lefts_before[node.start];
      across[goes_left[k] ? node.start + left : node.middle() + (i - node.start - left)] =
          entries[k];
      nodes[k] = node.child(i >= node.middle());
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < root.count; i += tile_threads) {
    order[root.start + i] = indices_by_x[lists[1][i]];
  }
}
