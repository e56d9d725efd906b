// The scan with CUDA, version 2: scan each tile, scan the tiles' totals, and add those back.
//
// Before: every pass went through the whole array.
// Change: a block scans its tile on the chip. The tiles' totals are a much shorter array, which is
//   scanned in the same way. So the work is a constant times n.
// Launch: a block for each 1,024 values. A thread scans 4 neighbouring values by itself.
// Barrier: each warp reads the totals that the warps before it wrote.
// Remaining cost: every value is read twice and written twice.
#include "cuda_check.cuh"
#include "scan.hpp"

namespace {

constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned block_threads = 256;
constexpr unsigned thread_values = 4;
constexpr std::size_t tile_values = block_threads * thread_values;

// Each lane gets the sum of its own value and those of the lanes before it.
__device__ std::uint32_t warp_scan(std::uint32_t own) {
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const std::uint32_t behind = __shfl_up_sync(all_lanes, own, distance);
    if (threadIdx.x % 32 >= distance) own += behind;
  }
  return own;
}

__global__ void scan_tiles(const std::uint32_t* values, std::uint32_t* sums, std::size_t n,
                           std::uint32_t* tile_totals) {
  __shared__ std::uint32_t warp_totals[block_threads / 32];
  const std::size_t first = (blockIdx.x * tile_values) + (threadIdx.x * thread_values);
  std::uint32_t held[thread_values];
  std::uint32_t own = 0;
  for (unsigned k = 0; k < thread_values; ++k) {
    if (first + k < n) own += values[first + k];
    held[k] = own;
  }

  const std::uint32_t in_warp = warp_scan(own);
  if (threadIdx.x % 32 == 31) warp_totals[threadIdx.x / 32] = in_warp;
  __syncthreads();
  std::uint32_t before = in_warp - own;
  for (unsigned warp = 0; warp < threadIdx.x / 32; ++warp) before += warp_totals[warp];

  for (unsigned k = 0; k < thread_values && first + k < n; ++k) sums[first + k] = before + held[k];
  if (threadIdx.x == block_threads - 1) tile_totals[blockIdx.x] = before + own;
}

// Block b serves tile b + 1, since the first tile has nothing before it.
__global__ void add_earlier_tiles(std::uint32_t* sums, std::size_t n,
                                  const std::uint32_t* scanned_totals) {
  const std::uint32_t before = scanned_totals[blockIdx.x];
  const std::size_t first = ((blockIdx.x + 1) * tile_values) + threadIdx.x;
  for (unsigned k = 0; k < thread_values; ++k) {
    const std::size_t i = first + (k * block_threads);
    if (i < n) sums[i] += before;
  }
}

std::size_t tiles_for(std::size_t n) { return (n + tile_values - 1) / tile_values; }

// `totals` has room for this level's totals, and then for those of the levels above it.
int scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n, std::uint32_t* totals) {
  const auto tiles = static_cast<unsigned>(tiles_for(n));
  scan_tiles<<<tiles, block_threads>>>(values, sums, n, totals);
  if (failed(cudaGetLastError(), "launching the scan of the tiles")) return 1;
  if (tiles == 1) return 0;
  if (scan(totals, totals, tiles, totals + tiles) != 0) return 1;
  add_earlier_tiles<<<tiles - 1, block_threads>>>(sums, n, totals);
  return failed(cudaGetLastError(), "launching the addition") ? 1 : 0;
}

// The contract's functions take no context, so what lasts between calls has to live here.
std::uint32_t* all_totals = nullptr;
std::size_t capacity = 0;

bool reserve(std::size_t count) {
  if (count <= capacity) return true;
  cudaFree(all_totals);
  capacity = 0;
  if (failed(cudaMalloc(&all_totals, count * sizeof *all_totals), "allocating")) return false;
  capacity = count;
  return true;
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() { cudaFree(all_totals); }

int inclusive_scan(const std::uint32_t* values, std::uint32_t* sums, std::size_t n) {
  if (n == 0) return 0;
  if (!reserve(2 * tiles_for(n))) return 1;
  return scan(values, sums, n, all_totals);
}
