// The convolution with CUDA, version 1: a thread for each pixel.
//
// Before: one core worked out every pixel.
// Launch: blocks of 16 by 16.
// Remaining cost: each product takes two loads from global memory, and a test of the image's edges.
#include "convolution.hpp"
#include "cuda_check.cuh"

namespace {

constexpr int side = 16;

__global__ void filter_pixels(const float* image, const float* filter, float* out, int width,
                              int height, int radius) {
  const int x = (blockIdx.x * side) + threadIdx.x;
  const int y = (blockIdx.y * side) + threadIdx.y;
  if (x >= width || y >= height) return;
  const int taps = (2 * radius) + 1;
  float sum = 0;
  for (int j = 0; j < taps; ++j) {
    for (int i = 0; i < taps; ++i) {
      const int from_x = x + i - radius;
      const int from_y = y + j - radius;
      if (from_x >= 0 && from_x < width && from_y >= 0 && from_y < height) {
        sum += filter[(j * taps) + i] * image[(from_y * width) + from_x];
      }
    }
  }
  out[(y * width) + x] = sum;
}

}  // namespace

int setup() { return failed(cudaFree(nullptr), "starting the GPU") ? 1 : 0; }

void teardown() {}

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) {
  if (width == 0 || height == 0) return 0;
  const dim3 blocks((width + side - 1) / side, (height + side - 1) / side);
  filter_pixels<<<blocks, dim3(side, side)>>>(image, filter, out, width, height, radius);
  return failed(cudaGetLastError(), "launching the kernel") ? 1 : 0;
}
