// The convolution with CUDA, version 2: the filter in constant memory, and a tile with its halo.
//
// Before: every product loaded a weight and a pixel from global memory, and tested the edges.
// Changes: all threads read the same weight at the same time, which constant memory serves at once.
//   And a block loads its pixels into shared memory, with the halo of pixels around them that the
//   filter reaches. Pixels outside the image are stored as 0, so the sum needs no tests. The radius
//   is a template argument, so the compiler unrolls the sum, and works out no addresses in it.
// Launch: blocks of 32 by 16. The tile has more pixels than that, so it is loaded in a loop.
// Barrier: a thread reads pixels that other threads have loaded.
// Remaining cost: one load from shared memory for each product.
#include <array>

#include "convolution.hpp"
#include "cuda_check.cuh"

namespace {

constexpr int block_width = 32;
constexpr int block_height = 16;
constexpr int most_taps = (2 * lab::largest_radius) + 1;

__constant__ float weights[most_taps * most_taps];

template <int Radius>
__global__ void filter_tiles(const float* image, float* out, int width, int height) {
  constexpr int taps = (2 * Radius) + 1;
  __shared__ float tile[block_height + taps - 1][block_width + taps - 1];
  const int left = blockIdx.x * block_width;
  const int top = blockIdx.y * block_height;
  for (int j = threadIdx.y; j < block_height + (2 * Radius); j += block_height) {
    for (int i = threadIdx.x; i < block_width + (2 * Radius); i += block_width) {
      const int x = left + i - Radius;
      const int y = top + j - Radius;
      const bool is_inside = x >= 0 && x < width && y >= 0 && y < height;
      tile[j][i] = is_inside ? image[(y * width) + x] : 0;
    }
  }
  __syncthreads();

  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
#pragma unroll
  for (int j = 0; j < taps; ++j) {
#pragma unroll
    for (int i = 0; i < taps; ++i)
      sum += weights[(j * taps) + i] * tile[threadIdx.y + j][threadIdx.x + i];
  }
  out[(y * width) + x] = sum;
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
  const dim3 blocks((width + block_width - 1) / block_width,
                    (height + block_height - 1) / block_height);
  kernels[radius]<<<blocks, dim3(block_width, block_height)>>>(image, out, width, height);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
