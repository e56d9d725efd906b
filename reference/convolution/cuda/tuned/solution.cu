// The convolution with CUDA, version 3: a column of sums in registers.
//
// Before: shared memory, which delivers one value for each product, set the pace.
// Change: a thread works out a column of pixels. A value that it loads serves up to 15 of them, so
//   nearly every instruction is a multiply-add. The radius is a template argument, because an array
//   stays in registers only if its loops can be unrolled.
// Launch: a block for each tile, with a thread for each of its columns.
// Barrier: a thread reads pixels that other threads have loaded.
// Remaining cost: the multiply-adds themselves.
#include <array>

#include "convolution.hpp"
#include "cuda_check.cuh"

namespace {

constexpr int tile_width = 128;
constexpr int tile_height = 32;
template <int Radius>
__global__ void __launch_bounds__(tile_width)
    filter_tiles(const float* image, const float* filter, float* out, int width, int height) {
  constexpr int taps = (2 * Radius) + 1;
  constexpr int rows = tile_height + taps - 1;
  __shared__ float tile[rows][tile_width + taps - 1];
  // The filter is stored column by column, so that one wide load fetches four weights.
  __shared__ __align__(16) float weights[taps][16];
  for (int k = threadIdx.x; k < taps * 16; k += tile_width) {
    weights[k / 16][k % 16] = k % 16 < taps ? filter[(k % 16 * taps) + (k / 16)] : 0;
  }
  const int left = blockIdx.x * tile_width;
  const int top = blockIdx.y * tile_height;
  for (int i = threadIdx.x; i < tile_width + taps - 1; i += tile_width) {
    const int x = left + i - Radius;
    const bool is_beside = x < 0 || x >= width;
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      const int y = top + j - Radius;
      tile[j][i] = is_beside || y < 0 || y >= height ? 0 : image[(y * width) + x];
    }
  }
  __syncthreads();

  const int x = left + threadIdx.x;
  if (x >= width) return;
  float sums[tile_height] = {};
#pragma unroll 1
  for (int i = 0; i < taps; ++i) {
    float column[rows];
#pragma unroll
    for (int j = 0; j < rows; ++j) column[j] = tile[j][threadIdx.x + i];
#pragma unroll
    for (int j = 0; j < taps; ++j) {
      const float weight = weights[i][j];
#pragma unroll
      for (int k = 0; k < tile_height; ++k) sums[k] += weight * column[k + j];
    }
  }
#pragma unroll
  for (int k = 0; k < tile_height; ++k) {
    if (top + k < height) out[((top + k) * width) + x] = sums[k];
  }
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) {
  if (width == 0 || height == 0) return 0;
  const std::array kernels{filter_tiles<0>, filter_tiles<1>, filter_tiles<2>, filter_tiles<3>,
                           filter_tiles<4>, filter_tiles<5>, filter_tiles<6>, filter_tiles<7>};
  const dim3 blocks((width + tile_width - 1) / tile_width,
                    (height + tile_height - 1) / tile_height);
  kernels[radius]<<<blocks, tile_width>>>(image, filter, out, width, height);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
