// Convolution with one thread for each pixel, reading everything from global memory.
#include "convolution.hpp"
#include "cuda_check.cuh"

__global__ void filter_pixels(const float* image, const float* filter, float* out, int width,
                              int height, int radius) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  int taps = 2 * radius + 1;
  float sum = 0.0f;
  for (int j = 0; j < taps; j++) {
    for (int i = 0; i < taps; i++) {
      int px = x + i - radius;
      int py = y + j - radius;
      if (px >= 0 && px < width && py >= 0 && py < height) {
        sum += filter[j * taps + i] * image[py * width + px];
      }
    }
  }
  out[y * width + x] = sum;
}

int setup() {
  int devices = 0;
  if (failed(cudaGetDeviceCount(&devices), "looking for a GPU")) return 1;
  if (devices == 0) {
    std::fprintf(stderr, "there is no GPU\n");
    return 1;
  }
  return 0;
}

void teardown() {}

int convolve(const float* image, const float* filter, float* out, std::uint32_t width,
             std::uint32_t height, std::uint32_t radius) {
  if (width == 0 || height == 0) return 0;

  dim3 block(16, 16);
  dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
  filter_pixels<<<grid, block>>>(image, filter, out, width, height, radius);
  if (failed(cudaGetLastError(), "launching filter_pixels")) return 1;
  return 0;
}
