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
constexpr int most_taps = (2 * lab::largest_radius) + 1;

__constant__ float weights[most_taps * most_taps];

template <int Radius>
__global__ void __launch_bounds__(tile_width)
    filter_tiles(const float* image, float* out, int width, int height) {
  constexpr int taps = (2 * Radius) + 1;
  constexpr int rows = tile_height + taps - 1;
  __shared__ float tile[rows][tile_width + taps - 1];
  const int left = blockIdx.x * tile_width;
  const int top = blockIdx.y * tile_height;
  const auto pixel = [&](int i, int j) {
    const int x = left + i - Radius;
    const int y = top + j - Radius;
    return x >= 0 && x < width && y >= 0 && y < height ? image[(y * width) + x] : 0;
  };
#pragma unroll
  for (int j = 0; j < rows; ++j) tile[j][threadIdx.x] = pixel(threadIdx.x, j);
  // All the threads share the tile's last few columns, so that no warp has more to load than
  // another.
#pragma unroll
  for (int first_row = 0; first_row < rows; first_row += tile_width / 16) {
    const int i = threadIdx.x % 16;
    const int j = first_row + (threadIdx.x / 16);
    if (i < taps - 1 && j < rows) tile[j][tile_width + i] = pixel(tile_width + i, j);
  }
  __syncthreads();

  const int x = left + threadIdx.x;
  if (x >= width) return;
  float sums[tile_height] = {};
#pragma unroll 3
  for (int i = 0; i < taps; ++i) {
    float column[rows];
#pragma unroll
    for (int j = 0; j < rows; ++j) column[j] = tile[j][threadIdx.x + i];
#pragma unroll
    for (int j = 0; j < taps; ++j) {
      const float weight = weights[(j * taps) + i];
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
  const std::size_t taps = (2 * radius) + 1;
  const cudaError_t status = cudaMemcpyToSymbolAsync(weights, filter, taps * taps * sizeof(float),
                                                     0, cudaMemcpyDeviceToDevice);
  if (failed(status, "copying the filter")) return 1;
  const std::array kernels{filter_tiles<0>, filter_tiles<1>, filter_tiles<2>, filter_tiles<3>,
                           filter_tiles<4>, filter_tiles<5>, filter_tiles<6>, filter_tiles<7>};
  const dim3 blocks((width + tile_width - 1) / tile_width,
                    (height + tile_height - 1) / tile_height);
  kernels[radius]<<<blocks, tile_width>>>(image, out, width, height);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
